// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/sample.h"
#include "analysis/work.h"

/* Runs whose work lies this close to the median run's, on average, did the same. */
#define LEAST_SPREAD 0.0025
/* Their time is fixed if it moves by less than this part of what their work does. */
#define FIXED_TIME_PART (1.0 / 3)
/* Stores are surely the workload's job if they and their probes take this much of its time. */
#define BUSY_STORING 0.05
/* Starting a program takes up to about so many stores, which measure no work. */
#define START_UP_STORES 100
/* Sides that are not surely of fixed time must differ by this much in their stores. */
#define LEAST_DIFFERENCE 0.02
/* Fewer often lie close together by chance. */
#define RUNS_TO_SEE_A_REPEAT 3

struct sides {
	const struct run_summaries *base, *new;
	struct run_summaries all;
};

typedef double measure(const struct run_summary *run);

static double stores_of(const struct run_summary *run)
{
	return run->stores;
}

static double bench_ops_of(const struct run_summary *run)
{
	return run->bench_ops;
}

static double traced_rate_of(const struct run_summary *run)
{
	return run->traced_rate;
}

static double cpu_time_of(const struct run_summary *run)
{
	return run->cpu_ns;
}

static double duration_of(const struct run_summary *run)
{
	return run->duration_ns;
}

/* Too rough to scale by, as the command's start and end are in its time. */
static double rough_operations_of(const struct run_summary *run)
{
	return run->traced_rate * run->cpu_ns;
}

static double storing_time_of(const struct run_summary *run)
{
	return run->store_ns + run->added_ns;
}

static double added_time_of(const struct run_summary *run)
{
	return run->added_ns;
}

static double lengthening_of(const struct run_summary *run)
{
	return run->cpu_ns - run->figures[METRIC_CPU];
}

static measure *const amount_in[] = {
	[PER_STORE] = stores_of,
	[PER_BENCH_OPERATION] = bench_ops_of,
	[PER_OWN_OPERATION] = traced_rate_of,
};

/* Sorted; and empty unless every run has the figure. The caller frees its values. */
static struct sample sample_of(const struct run_summaries *runs, measure *what)
{
	struct sample sample = {};

	for_each_run(runs, run)
		if (!isnan(what(run)))
			sample_add(&sample, what(run));
	if (sample.count < runs->count)
		sample.count = 0;
	sample_sort(&sample);
	return sample;
}

/* NAN unless every run has the figure. */
static double median_of(const struct run_summaries *runs, measure *what)
{
	struct sample sample = sample_of(runs, what);
	double median = sample.count ? sample_median(&sample) : NAN;

	free(sample.values);
	return median;
}

/* The mean distance of the runs from their median, as a part of it; or NAN. */
static double spread_of(const struct run_summaries *runs, measure *what)
{
	double median = median_of(runs, what), sum = 0;

	for_each_run(runs, run)
		sum += fabs(log(what(run) / median));
	return sum / (double)runs->count;
}

static double log_ratio(const struct sides *sides, measure *what)
{
	return log(median_of(sides->new, what) / median_of(sides->base, what));
}

/* Whether the sides lie further apart than their runs do within each. */
static bool sides_differ(const struct sides *sides, measure *what)
{
	return fabs(log_ratio(sides, what)) >
	       2 * (spread_of(sides->base, what) + spread_of(sides->new, what));
}

/* Whether the runs, or the sides, that did more or less than others took the same @time. */
static bool time_ignores_work(const struct sides *sides, measure *time,
			      measure *amount)
{
	double usual_time = median_of(&sides->all, time),
	       usual_amount = median_of(&sides->all, amount);
	double followed = 0, moved = 0;

	if (isnan(usual_time))
		return false;
	if (sides_differ(sides, amount) &&
	    fabs(log_ratio(sides, time)) <
		    FIXED_TIME_PART * fabs(log_ratio(sides, amount)))
		return true;
	for_each_run(&sides->all, run) {
		double more_work = fabs(log(amount(run) / usual_amount));

		moved += more_work;
		/* A run that took far longer has no more say than any other. */
		followed += fmin(fabs(log(time(run) / usual_time)), more_work);
	}
	return followed < FIXED_TIME_PART * moved;
}

/* A fixed job takes longer when it is traced, by what the probes add. */
static bool time_ignores_probes(const struct run_summaries *runs)
{
	double added = median_of(runs, added_time_of);

	return added >= BUSY_STORING * median_of(runs, cpu_time_of) &&
	       fabs(median_of(runs, lengthening_of)) < FIXED_TIME_PART * added;
}

/* The time that a run takes whatever its @amount of work, or NAN if there is none. */
static double fixed_time_ns(const struct sides *sides, measure *amount)
{
	if (!(spread_of(&sides->all, amount) >= LEAST_SPREAD))
		return NAN;
	if (time_ignores_probes(&sides->all) ||
	    time_ignores_work(sides, cpu_time_of, amount))
		return median_of(&sides->all, cpu_time_of);
	if (time_ignores_work(sides, duration_of, amount))
		return median_of(&sides->all, duration_of);
	return NAN;
}

/*
 * Runs whose stores differ by less than a program's start makes did not surely do
 * different amounts of work. If they took the same time, that shows nothing.
 */
static double fixed_time_by_stores_ns(const struct sides *sides)
{
	struct sample stores = sample_of(&sides->all, stores_of);
	bool work_differs = stores.count && stores.values[stores.count - 1] -
							    stores.values[0] >=
						    START_UP_STORES;

	free(stores.values);
	return work_differs ? fixed_time_ns(sides, stores_of) : NAN;
}

static bool is_busy_storing(const struct run_summaries *runs, double run_ns)
{
	return median_of(runs, stores_of) > START_UP_STORES &&
	       median_of(runs, storing_time_of) >= BUSY_STORING * run_ns;
}

/* A fixed job with a long start also takes about the same time, whatever its rate. */
static bool rate_is_of_fixed_time(const struct sides *sides)
{
	double run_ns = fixed_time_ns(sides, traced_rate_of);

	return !isnan(run_ns) &&
	       !(is_busy_storing(&sides->all, run_ns) &&
		 spread_of(&sides->all, stores_of) < LEAST_SPREAD);
}

/* By more than start-up, or chance, would make them. */
static bool stores_differ(const struct sides *sides)
{
	double gap = median_of(sides->new, stores_of) -
		     median_of(sides->base, stores_of);

	return fabs(gap) >= START_UP_STORES &&
	       fabs(log_ratio(sides, stores_of)) >= LEAST_DIFFERENCE &&
	       sides_differ(sides, stores_of);
}

/* Of CPU time or of duration: a workload of fixed time holds one of them still. */
static double lesser_time_spread(const struct run_summaries *runs)
{
	return fmin(spread_of(runs, cpu_time_of), spread_of(runs, duration_of));
}

/* In a fixed time it is the work that varies. In a fixed job it is the time. */
static bool repeats_its_stores(const struct run_summaries *runs)
{
	return runs->count >= RUNS_TO_SEE_A_REPEAT &&
	       spread_of(runs, stores_of) <
		       FIXED_TIME_PART * lesser_time_spread(runs);
}

/*
 * For sides that took about the same time, with different numbers of stores. That
 * may be a fixed time, or one job under a patch that changes how mappings merge.
 */
static bool seem_to_repeat_one_job(const struct sides *sides)
{
	double noise = lesser_time_spread(sides->base),
	       added = median_of(&sides->all, added_time_of);

	if (!repeats_its_stores(sides->base) || !repeats_its_stores(sides->new))
		return false;
	/* On a quiet clock even a fixed time's work repeats, but only a job grows when traced. */
	if (noise * median_of(&sides->all, cpu_time_of) <
	    FIXED_TIME_PART * added)
		return median_of(&sides->all, lengthening_of) >=
		       FIXED_TIME_PART * added;
	return noise >= LEAST_SPREAD;
}

/* For runs that are not surely of fixed time, but whose stores differ. */
static struct work work_by_stores(const struct sides *sides, bool in_fixed_time)
{
	double more_done = log_ratio(sides, rough_operations_of);

	if (isnan(more_done))
		return (struct work){ PER_STORE, .in_fixed_time = in_fixed_time,
				      .is_doubtful = true };
	/* The workload's own rate tells less work from fewer stores for the same. */
	if (more_done / log_ratio(sides, stores_of) > 0.5)
		return (struct work){ .unit = PER_STORE };
	return (struct work){ .unit = PER_RUN };
}

static struct work choose_unit(const struct sides *sides,
			       struct work_conditions conditions)
{
	double fixed_ns = fixed_time_by_stores_ns(sides);
	double bench_spread = spread_of(&sides->all, bench_ops_of);
	bool counts_its_own_work =
		!isnan(bench_spread) ||
		!isnan(median_of(&sides->all, traced_rate_of));
	bool one_command_made_other_stores = conditions.stores_compare &&
					     conditions.same_command &&
					     stores_differ(sides);

	if (bench_spread == 0)
		return (struct work){ .unit = PER_RUN };
	if (rate_is_of_fixed_time(sides))
		return (struct work){ PER_OWN_OPERATION,
				      .in_fixed_time = true };
	if (one_command_made_other_stores && !counts_its_own_work &&
	    !isnan(fixed_ns) && seem_to_repeat_one_job(sides))
		return (struct work){
			.unit = PER_RUN,
			.job_makes_other_stores = true,
			.base_amount = median_of(sides->base, stores_of),
			.new_amount = median_of(sides->new, stores_of),
		};
	if (conditions.stores_compare && is_busy_storing(&sides->all, fixed_ns))
		return (struct work){ PER_STORE, .in_fixed_time = true };
	if (!isnan(bench_spread))
		return (struct work){ .unit = PER_BENCH_OPERATION };
	if (one_command_made_other_stores)
		return work_by_stores(sides, !isnan(fixed_ns));
	return (struct work){ .unit = PER_RUN };
}

/* Whether the sides ran for equally long, but not on a CPU. */
static bool waits_differ(const struct sides *sides)
{
	double more_cpu = fabs(log_ratio(sides, cpu_time_of));

	return more_cpu >= LEAST_DIFFERENCE &&
	       sides_differ(sides, cpu_time_of) &&
	       fabs(log_ratio(sides, duration_of)) < FIXED_TIME_PART * more_cpu;
}

/* The largest over the smallest; or NAN. */
static double range_of(const struct run_summaries *runs, measure *what)
{
	struct sample sample = sample_of(runs, what);
	double range = sample.count ? sample.values[sample.count - 1] /
					      sample.values[0] :
				      NAN;

	free(sample.values);
	return range;
}

bool work_moves_count(const struct work *work, double least, double most)
{
	return !(log(most / least) < FIXED_TIME_PART * log(work->range));
}

static void measure_work(const struct sides *sides, struct work *work)
{
	measure *amount = amount_in[work->unit];

	work->base_amount = median_of(sides->base, amount);
	work->new_amount = median_of(sides->new, amount);
	work->range = range_of(&sides->all, amount);
	work->waits_differ = work->in_fixed_time && waits_differ(sides);
	if (work->unit != PER_OWN_OPERATION)
		return;
	work->stores_are_fixed =
		!work_moves_count(work, 1, range_of(&sides->all, stores_of));
	/* Nothing then tells a fixed time from a fixed job after a long start. */
	work->is_doubtful = work->stores_are_fixed;
}

struct work work_find(const struct run_summaries *base,
		      const struct run_summaries *new,
		      struct work_conditions conditions)
{
	struct sides sides = { .base = base, .new = new ?: base };
	struct work work;

	for_each_run(base, run)
		*APPEND(sides.all.runs, sides.all.count) = *run;
	for (size_t i = 0; new &&i < new->count; i++)
		*APPEND(sides.all.runs, sides.all.count) = new->runs[i];
	work = choose_unit(&sides, conditions);
	if (work.unit != PER_RUN)
		measure_work(&sides, &work);
	free(sides.all.runs);
	return work;
}

const char *work_unit_name(const struct work *work)
{
	if (work->unit == PER_RUN)
		return "";
	return work->unit == PER_STORE ? swept_operation->name : "operation";
}

double work_scale(const struct work *work, const struct run_summary *run)
{
	return work->unit == PER_RUN ?
		       1 :
		       work->base_amount / amount_in[work->unit](run);
}

double work_scale_of_sum(const struct work *work,
			 const struct run_summaries *runs)
{
	double amount = 0;

	for_each_run(runs, run)
		amount += 1 / work_scale(work, run);
	return 1 / amount;
}

/* The probes on several busy CPUs add their time side by side. */
static double stores_per_elapsed_second(const struct run_summary *run)
{
	double busy_cpus = fmax(run->cpu_ns / run->duration_ns, 1);

	return NSEC_PER_SEC * run->stores /
	       (run->duration_ns - run->added_ns / busy_cpus);
}

void work_apply(const struct work *work, struct run_summaries *runs)
{
	for_each_run(runs, run) {
		double *store_rate = &run->figures[METRIC_STORE_RATE];

		if (!work->stores_are_fixed)
			run->figures[METRIC_TOTAL] *= work_scale(work, run);
		if (work->unit != PER_STORE)
			*store_rate = NAN;
		else if (work->waits_differ && !isnan(*store_rate))
			*store_rate = stores_per_elapsed_second(run);
		for_each_workload_metric(metric)
			if (work->unit != PER_RUN &&
			    metrics[metric].is_of_whole_run)
				run->figures[metric] = NAN;
	}
}
