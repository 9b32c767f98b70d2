// SPDX-License-Identifier: GPL-2.0-only
/* Gives the verdicts on the parts of the CPU time, as a family of tests of their own. */

#include <math.h>
#include <stdlib.h>

#include "analysis/cpu_time.h"
#include "analysis/drift.h"
#include "analysis/pairs.h"
#include "analysis/shares.h"

/* The least by which runs on a real clock are taken to vary, where too few show it. */
#define ASSUMED_RUN_NOISE 0.03
/* A variance of so many times the expected one is not that one's bad luck. */
#define EXCESS_VARIANCE 4

/* One side's time in one part. */
struct side_estimate {
	double ns, variance;
	double missed_ns; /* in a mean run; any of it may belong to this part */
};

/* The split of a run's samples is binomial, and their total has an error of its own. */
static double sampling_variance(struct sampled part, const struct cpu_run *run)
{
	double share, period_ns, variance;

	if (!run->all.samples)
		return 0;
	share = (double)part.samples / (double)run->all.samples;
	variance = (double)part.samples * (1 - share) +
		   share * share * run->total_variance;
	/* In a sum of runs with different periods, the part's own may be the longer. */
	period_ns = fmax((double)run->all.cpu_ns / (double)run->all.samples,
			 (double)part.cpu_ns / (double)MAX(part.samples, 1));
	/* One more, as a part that got no sample may still have taken time. */
	return (variance + 1) * period_ns * period_ns;
}

/* Of one run: the @expected variance, unless the few that there are show a greater one. */
static double variance_of_few(const struct sample *runs, double expected)
{
	double seen;

	if (runs->count < 2)
		return expected;
	seen = sample_variance(runs);
	if (seen < EXCESS_VARIANCE * expected)
		return fmax(seen, expected);
	return sample_variance_of_few(runs);
}

/* Also fills @part's list of the side's runs. */
static struct side_estimate estimate_side(const struct comparison *cmp,
					  struct cpu_part *part,
					  enum side_name side)
{
	const struct cpu_side *mine = &cmp->cpu->sides[side];
	enum cpu_evidence evidence = cmp->cpu->evidence;
	struct sample *runs = &part->result.runs[side];
	double count = (double)mine->nr_runs, variance = 0;
	struct side_estimate estimate = {};

	for_each_in(run, mine->runs, mine->nr_runs) {
		struct sampled sampled = cpu_part_in_run(part, run);

		sample_add(runs, (double)sampled.cpu_ns);
		variance += sampling_variance(sampled, run) / count;
		estimate.missed_ns += run->missed_ns / count;
	}
	sample_sort(runs);
	estimate.ns = evidence == CPU_BY_RUNS ? sample_median(runs) :
						sample_mean(runs);
	if (evidence == CPU_TENTATIVE)
		variance += pow(ASSUMED_RUN_NOISE * estimate.ns, 2);
	/* What differs from layout to layout is no noise: both sides have them all. */
	if (evidence != CPU_BY_RUNS && !sweeps_are_paired(cmp))
		variance = variance_of_few(runs, variance);
	estimate.variance = variance / count;
	return estimate;
}

static void test_by_samples(struct cpu_part *part, struct side_estimate base,
			    struct side_estimate new)
{
	double error = sqrt(base.variance + new.variance),
	       change = new.ns - base.ns;
	double least = change > 0 ? change - base.missed_ns :
				    -change - new.missed_ns;

	part->change_ns = change;
	part->low_ns = change - Z_975 * error - base.missed_ns;
	part->high_ns = change + Z_975 * error + new.missed_ns;
	part->result.p = least > 0 ? erfc(least / error / M_SQRT2) : 1;
}

/* Both tests must pass: runs that repeat exactly may repeat their sampling error too. */
static void add_test_by_runs(struct cpu_part *part)
{
	const struct sample *runs = part->result.runs;
	double low, high;

	part->result.p =
		fmax(part->result.p, mann_whitney(&runs[BASE], &runs[NEW]));
	if (shift_interval(&runs[BASE], &runs[NEW], &low, &high)) {
		part->low_ns = fmin(part->low_ns, low);
		part->high_ns = fmax(part->high_ns, high);
	}
}

/* The part's time in each layout: the median of that layout's runs. */
static struct sample times_by_layout(const struct comparison *cmp,
				     const struct cpu_part *part,
				     enum side_name side)
{
	const struct side *mine = &cmp->sides[side];
	struct sample times = {};

	for_each_layout(&mine->sweep, layout) {
		struct sample alike = {};

		for (size_t i = 0; i < mine->runs; i++) {
			const struct cpu_run *run =
				&cmp->cpu->sides[side].runs[i];

			if (mine->summaries.runs[i].layout == layout->padding)
				sample_add(&alike,
					   (double)cpu_part_in_run(part, run)
						   .cpu_ns);
		}
		sample_sort(&alike);
		sample_add(&times, sample_median(&alike));
		free(alike.values);
	}
	return times;
}

/* The samples cannot tell a change from the noise of the runs, or from one odd run. */
static void add_test_by_layout(const struct comparison *cmp,
			       struct cpu_part *part)
{
	struct sample times[NR_SIDES] = { times_by_layout(cmp, part, BASE),
					  times_by_layout(cmp, part, NEW) };
	double to_ns = sample_mean(&times[BASE]) / 100;

	if (to_ns > 0) {
		struct paired_change paired = pairs_compare(cmp, times);

		part->low_ns = fmin(part->low_ns, paired.low * to_ns);
		part->high_ns = fmax(part->high_ns, paired.high * to_ns);
		if (part->low_ns <= 0 && part->high_ns >= 0)
			part->result.p = 1;
	}
	free(times[BASE].values);
	free(times[NEW].values);
}

static void describe(const struct comparison *cmp, struct cpu_part *part)
{
	struct side_estimate base = estimate_side(cmp, part, BASE),
			     new = estimate_side(cmp, part, NEW);
	double to_percent = base.ns > 0 ? 100 / base.ns : NAN;
	struct result *result = &part->result;

	test_by_samples(part, base, new);
	if (cmp->cpu->evidence == CPU_BY_RUNS)
		add_test_by_runs(part);
	else if (sweeps_are_paired(cmp))
		add_test_by_layout(cmp, part);
	result->medians[BASE] = base.ns;
	result->medians[NEW] = new.ns;
	result->change = part->change_ns * to_percent;
	result->low = fmax(part->low_ns, -base.ns) * to_percent;
	result->high = part->high_ns * to_percent;
	result->p_holm = result->p;
}

static void give_verdict(struct cpu_part *part, enum cpu_evidence evidence)
{
	struct result *result = &part->result;

	if (result->p_holm <= ALPHA &&
	    fabs(part->change_ns) > LEAST_CHANGE * result->medians[BASE])
		part->moved = part->change_ns > 0 ? 1 : -1;
	if (evidence == CPU_TENTATIVE)
		result->verdict = VERDICT_UNSURE;
	else if (part->moved)
		result->verdict = part->moved > 0 ? VERDICT_HIGHER :
						    VERDICT_LOWER;
	else if (fmax(-result->low, result->high) <= 100 * MOST_HIDDEN_CHANGE &&
		 fmax(result->low, -result->high) <= 100 * LEAST_CHANGE)
		result->verdict = VERDICT_SAME;
}

static enum cpu_evidence choose_evidence(const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	if (MIN(base->runs, new->runs) >= CPU_ENOUGH_RUNS &&
	    !sweeps_are_paired(cmp))
		return CPU_BY_RUNS;
	return base->clock == CLOCK_KIND_INSTRUCTIONS ? CPU_BY_SAMPLES :
							CPU_TENTATIVE;
}

void cpu_judge(struct comparison *cmp)
{
	struct cpu_comparison *cpu = cmp->cpu;
	double **tests = NULL;
	size_t nr_tests = 0;

	if (!cpu->event || !cmp->same_clock || cmp->sides[BASE].engine ||
	    cmp->sides[BASE].allocator)
		cpu_set_obstacle(cpu, CPU_NOT_APPLICABLE);
	if (MIN(cpu->sides[BASE].samples, cpu->sides[NEW].samples) <
	    LEAST_PROFILE_SAMPLES)
		cpu_set_obstacle(cpu, CPU_FEW_SAMPLES);
	if (cpu->obstacle)
		return;
	cpu->evidence = choose_evidence(cmp);
	cpu->is_for_equal_work = cmp->work.unit != PER_RUN;
	cpu_list_parts(cpu);
	for_each_cpu_part(cpu, part) {
		describe(cmp, part);
		*APPEND(tests, nr_tests) = &part->result.p_holm;
	}
	holm(tests, nr_tests);
	free(tests);
	for_each_cpu_part(cpu, part) {
		give_verdict(part, cpu->evidence);
		allow_for_drift(cmp, &part->result, USUAL_DRIFT);
		if (part->result.may_be_drift)
			part->moved = 0;
	}
}
