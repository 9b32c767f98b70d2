// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/overhead.h"
#include "analysis/run_summary.h"

static bool is_in_address_space(const struct series_key *key)
{
	return op_tree_named(operation_named(key->op), key->tree)
		->is_address_space;
}

bool store_choice_includes(struct store_choice choice,
			   const struct series_key *key)
{
	return !(choice.without_address_spaces && is_in_address_space(key)) &&
	       (!choice.engine || !strcmp(choice.engine, key->engine));
}

/* A path that only a newer maplescope knows is counted as unknown. */
static size_t path_index(const char *name)
{
	const struct op_path *path = op_path_named(swept_operation, name);

	if (!path->name)
		path = op_path_named(swept_operation, UNKNOWN_PATH);
	return path - swept_operation->paths;
}

static void add_stores(struct run_summary *run, const struct recording *rec,
		       struct store_choice choice)
{
	struct time_total total = {};

	recording_for_each_series(rec, series) {
		const struct series_key *key = &series->key;
		enum tree_kind kind =
			is_in_address_space(key) ? ADDRESS_SPACES : OTHER_TREES;

		if (strcmp(key->op, swept_operation->name) != 0 ||
		    !store_choice_includes(choice, key))
			continue;
		time_total_add(&total, rec, series);
		run->paths[kind][path_index(key->path)] +=
			(double)series->count;
	}
	run->stores = NAN;
	if (time_total_lost_ratio(&total) <= MOST_MISSING) {
		run->figures[METRIC_TOTAL] = time_total_ns(&total);
		if (total.count > run->padding_stores)
			run->stores = total.count - run->padding_stores;
	}
	run->store_ns = total.ns;
	run->caveats = (struct store_caveats){
		.lower_bound = total.lost > 0 || total.left_out > 0,
		.unresolved = !isnan(run->figures[METRIC_TOTAL]) &&
			      time_total_is_unresolved(&total),
		.has_loss = total.lost > 0,
	};
}

static double if_known(double value)
{
	return value > 0 ? value : NAN;
}

/*
 * "bench" times itself by the wall clock. On the instruction clock, with its one CPU,
 * that is more than the whole command's CPU time only if it has leapt during a wait.
 */
static bool bench_clock_leapt(const struct recording *rec)
{
	return rec->clock == CLOCK_KIND_INSTRUCTIONS && rec->untraced.cpu_ns &&
	       rec->untraced.ns > 2 * rec->untraced.cpu_ns;
}

static void add_workload_figures(struct run_summary *run,
				 const struct recording *rec)
{
	double ns = if_known((double)rec->untraced.ns);

	run->figures[METRIC_OWN_RATE] = if_known(rec->rate.untraced);
	run->figures[METRIC_CPU] = if_known((double)rec->untraced.cpu_ns);
	if (!rec->untraced.ops)
		run->figures[METRIC_ELAPSED] = ns;
	else if (!bench_clock_leapt(rec))
		run->figures[METRIC_BENCH_RATE] =
			NSEC_PER_SEC * run->bench_ops / ns;
	if (overhead_of(rec).kind == OVERHEAD_OF_COMMAND)
		run->figures[METRIC_STORE_RATE] = NSEC_PER_SEC * run->stores /
						  (run->cpu_ns - run->added_ns);
}

struct run_summary run_summarise(const struct recording *rec,
				 struct store_choice choice)
{
	/* With -a, -p, --cgroup or --comm, a command only sets how long to record. */
	bool command_is_target = !strcmp(rec->target, "command");
	struct run_summary run = {
		.layout = rec->layout,
		.bench_ops = if_known((double)rec->untraced.ops),
		.traced_rate = if_known(rec->rate.traced),
		.cpu_ns = command_is_target ?
				  if_known((double)rec->command_cpu_ns) :
				  NAN,
		.started = (double)rec->started,
		.pace = rec->pace,
		.duration_ns = if_known((double)rec->duration_ns),
		.added_ns = rec->added.known ? (double)rec->added.ns : 0,
		.padding_stores = choice.without_address_spaces ?
					  0 :
					  (double)rec->padded_vmas,
	};

	for_each_in(figure, run.figures, NR_METRICS)
		*figure = NAN;
	add_stores(&run, rec, choice);
	if (!choice.engine)
		add_workload_figures(&run, rec);
	return run;
}
