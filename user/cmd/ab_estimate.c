// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "cmd/ab_estimate.h"

/* Each stage's first step is timed apart: it fills caches, or attaches the probes. */
enum {
	FIRST,
	LATER,
	NR_POSITIONS
};

/* Fewer later layouts than this are too few to multiply by all the rest. */
#define MIN_LAYOUTS_TIMED 2
/* A step may be this late, or half of the time left, before the estimate is void. */
#define OVERRUN_ALLOWED_SECONDS 10
/* A smaller lower bound would suggest that the end is near, which nobody knows. */
#define MIN_LOWER_BOUND_SECONDS 60

struct timing {
	unsigned int count;
	double seconds; /* in all */
};

struct kernel_times {
	unsigned int runs_to_begin;
	struct timing steps[NR_STAGES][NR_POSITIONS];
};

struct estimate {
	unsigned int layouts;
	size_t current, nr_kernels;
	struct kernel_times kernels[];
};

static unsigned int steps_in(enum stage stage, unsigned int layouts)
{
	return stage == STAGE_UNTRACED || stage == STAGE_TRACED ? layouts : 1;
}

struct step step_after(struct step step, unsigned int layouts)
{
	if (step.layout + 1 < steps_in(step.stage, layouts))
		return (struct step){ step.stage, step.layout + 1 };
	return (struct step){ step.stage + 1, 0 };
}

struct estimate *estimate_create(size_t kernels, unsigned int layouts)
{
	struct estimate *estimate = xcalloc(
		1, sizeof(*estimate) + kernels * sizeof(struct kernel_times));

	estimate->layouts = layouts;
	estimate->nr_kernels = kernels;
	return estimate;
}

void estimate_destroy(struct estimate *estimate)
{
	free(estimate);
}

void estimate_plan_run(struct estimate *estimate, size_t kernel)
{
	estimate->kernels[kernel].runs_to_begin++;
}

void estimate_begin_run(struct estimate *estimate, size_t kernel)
{
	unsigned int *runs = &estimate->kernels[kernel].runs_to_begin;

	estimate->current = kernel;
	*runs -= *runs > 0;
}

static int position_of(struct step step)
{
	return step.layout ? LATER : FIRST;
}

void estimate_add_step(struct estimate *estimate, struct step step,
		       double seconds)
{
	struct kernel_times *kernel = &estimate->kernels[estimate->current];
	struct timing *timing = &kernel->steps[step.stage][position_of(step)];

	/* Only a kernel's first run downloads it, or builds its modules. */
	if (step.stage == STAGE_PREPARING)
		*timing = (struct timing){};
	timing->count++;
	timing->seconds += seconds;
}

/* The mean on the @count kernels from @first on, or NAN if it is not known yet. */
static double mean_seconds(const struct estimate *estimate,
			   const struct kernel_times *first, size_t count,
			   struct step step)
{
	unsigned int needed = 1;
	struct timing sum = {};

	for_each_in(kernel, first, count) {
		const struct timing *timing =
			&kernel->steps[step.stage][position_of(step)];

		sum.count += timing->count;
		sum.seconds += timing->seconds;
	}
	if (step.layout)
		needed = MIN(MIN_LAYOUTS_TIMED, estimate->layouts - 1);
	return sum.count >= needed ? sum.seconds / sum.count : NAN;
}

static double mean_on(const struct estimate *estimate, size_t kernel,
		      struct step step)
{
	return mean_seconds(estimate, &estimate->kernels[kernel], 1, step);
}

/* What tracing adds to @step on the kernels that have got that far, or NAN. */
static double added_by_tracing(const struct estimate *estimate,
			       struct step step)
{
	struct step untraced = { STAGE_UNTRACED, step.layout };
	struct timing sum = {};

	for (size_t kernel = 0; kernel < estimate->nr_kernels; kernel++) {
		double added = mean_on(estimate, kernel, step) -
			       mean_on(estimate, kernel, untraced);

		if (!isnan(added)) {
			sum.count++;
			sum.seconds += added;
		}
	}
	return sum.count ? fmax(sum.seconds / sum.count, 0) : NAN;
}

/* A kernel is taken to be like the others until it has been timed itself. */
static double usual_seconds(const struct estimate *estimate, size_t kernel,
			    struct step step)
{
	double own = mean_on(estimate, kernel, step);

	if (!isnan(own))
		return own;
	return mean_seconds(estimate, estimate->kernels, estimate->nr_kernels,
			    step);
}

/* What @step is expected to take, or NAN. */
static double expected_seconds(const struct estimate *estimate, size_t kernel,
			       struct step step)
{
	struct step untraced = { STAGE_UNTRACED, step.layout };
	struct step boot = { STAGE_BOOTING, 0 };
	double usual = usual_seconds(estimate, kernel, step);

	/* If it took longer than a boot, that was a download or a build. */
	if (step.stage == STAGE_PREPARING)
		return fmin(usual, usual_seconds(estimate, kernel, boot));
	/* It is short, and the first estimate should not wait for the first one. */
	if (step.stage == STAGE_FINISHING)
		return isnan(usual) ? 0 : usual;
	if (step.stage == STAGE_TRACED &&
	    isnan(mean_on(estimate, kernel, step)))
		return usual_seconds(estimate, kernel, untraced) +
		       added_by_tracing(estimate, step);
	return usual;
}

static void add_steps(const struct estimate *estimate, size_t kernel,
		      struct step step, double count, struct time_left *left)
{
	struct step untraced = { STAGE_UNTRACED, step.layout };
	double each = expected_seconds(estimate, kernel, step);

	if (!count)
		return;
	if (isnan(each)) {
		left->kind = LEFT_AT_LEAST;
		/* Probes make nothing faster. */
		if (step.stage == STAGE_TRACED)
			each = usual_seconds(estimate, kernel, untraced);
	}
	if (!isnan(each))
		left->seconds += count * each;
}

/* Adds @runs times the part of a run that begins with @from. */
static void add_runs(const struct estimate *estimate, size_t kernel,
		     struct step from, unsigned int runs,
		     struct time_left *left)
{
	for (enum stage stage = from.stage; stage < NR_STAGES; stage++) {
		unsigned int done = stage == from.stage ? from.layout : 0;
		double later =
			steps_in(stage, estimate->layouts) - MAX(done, 1);

		add_steps(estimate, kernel, (struct step){ stage, 0 },
			  done ? 0 : runs, left);
		add_steps(estimate, kernel, (struct step){ stage, 1 },
			  later * runs, left);
	}
}

struct time_left estimate_time_left(const struct estimate *estimate,
				    struct step step, double seconds)
{
	struct time_left left = { .kind = LEFT_ABOUT };
	double overrun;

	add_steps(estimate, estimate->current, step, 1, &left);
	overrun = seconds - left.seconds;
	left.seconds = fmax(-overrun, 0);
	add_runs(estimate, estimate->current,
		 step_after(step, estimate->layouts), 1, &left);
	for (size_t kernel = 0; kernel < estimate->nr_kernels; kernel++)
		add_runs(estimate, kernel, (struct step){ STAGE_PREPARING, 0 },
			 estimate->kernels[kernel].runs_to_begin, &left);

	if (left.kind == LEFT_AT_LEAST ?
		    left.seconds < MIN_LOWER_BOUND_SECONDS :
		    overrun > fmax(OVERRUN_ALLOWED_SECONDS, left.seconds / 2))
		return (struct time_left){ .kind = LEFT_UNKNOWN };
	return left;
}
