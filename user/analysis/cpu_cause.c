// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/cpu_cause.h"

/* The tree is cleared only if its part of the change is surely no more than this. */
#define SMALL_PART 0.25
/* An activity is blamed if it moved at least this much of what any other did. */
#define COMPARABLE_PART 0.5
/* Of a side's CPU time, or of the change in it. */
#define MINOR_PART 0.01

/* The ends of the interval of a change, counted in @direction. */
static double least_change(const struct cpu_part *part, int direction)
{
	return direction > 0 ? part->low_ns : -part->high_ns;
}

static double most_change(const struct cpu_part *part, int direction)
{
	return -least_change(part, -direction);
}

static enum cpu_place place_of_change(const struct cpu_comparison *cpu)
{
	const struct cpu_part *tree = cpu->tree, *outside = cpu->outside;
	int direction = cpu->workload->moved;
	double most_in_tree = most_change(tree, direction);

	if (outside->moved == direction &&
	    most_in_tree <= SMALL_PART * (most_in_tree +
					  least_change(outside, direction)))
		return tree->moved == direction ? PLACE_MOSTLY_OUTSIDE :
						  PLACE_OUTSIDE;
	if (tree->moved != direction)
		return PLACE_UNKNOWN;
	return least_change(tree, direction) > most_change(outside, direction) ?
		       PLACE_TREE :
		       PLACE_PARTLY_TREE;
}

static enum cpu_place find_place(const struct cpu_comparison *cpu)
{
	if (cpu->workload->moved)
		return place_of_change(cpu);
	if (cpu->tree->moved)
		return cpu->outside->moved == -cpu->tree->moved ?
			       PLACE_TRADED :
			       PLACE_TREE_ALONE;
	for_each_cpu_part(cpu, part)
		if (part->scope == CPU_ACTIVITY && part->moved)
			return PLACE_ACTIVITY_ALONE;
	return PLACE_NOWHERE;
}

static bool is_activity_of(const struct cpu_part *part,
			   const struct cpu_part *whole)
{
	return part->scope == CPU_ACTIVITY &&
	       (part->key.realm == REALM_TREE) == (whole->scope == CPU_TREE);
}

static void keep_if_largest(struct blamed *blamed, const struct cpu_part *part)
{
	for (size_t i = 0; i < blamed->count; i++) {
		const struct cpu_part *kept = blamed->activities[i];

		if (fabs(part->change_ns) > fabs(kept->change_ns)) {
			blamed->activities[i] = part;
			part = kept;
		}
	}
	if (blamed->count < MOST_BLAMED)
		blamed->activities[blamed->count++] = part;
}

/* The activities that took @whole in @direction. */
static struct blamed blame(const struct cpu_comparison *cpu,
			   const struct cpu_part *whole, int direction)
{
	struct blamed blamed = {};
	double largest = 0;

	for_each_cpu_part(cpu, part)
		if (is_activity_of(part, whole))
			largest = fmax(largest, direction * part->change_ns);
	for_each_cpu_part(cpu, part)
		if (is_activity_of(part, whole) && part->moved == direction &&
		    fabs(part->change_ns) >= COMPARABLE_PART * largest)
			keep_if_largest(&blamed, part);
	return blamed;
}

/* The activities of @whole that moved, either way. */
static struct blamed list_moved(const struct cpu_comparison *cpu,
				const struct cpu_part *whole)
{
	struct blamed blamed = {};

	for_each_cpu_part(cpu, part)
		if (is_activity_of(part, whole) && part->moved)
			keep_if_largest(&blamed, part);
	return blamed;
}

static double mean_with_probes(const struct cpu_side *side)
{
	double sum = 0;

	for_each_in(run, side->runs, side->nr_runs)
		sum += (double)run->all.cpu_ns;
	return sum / (double)side->nr_runs;
}

/* In a fixed time, the workload gets whatever the probes leave. */
static bool traded_with_probes(const struct cpu_comparison *cpu)
{
	double with_probes = mean_with_probes(&cpu->sides[NEW]) -
			     mean_with_probes(&cpu->sides[BASE]);

	return cpu->workload->moved &&
	       fabs(with_probes) < SMALL_PART * fabs(cpu->workload->change_ns);
}

struct cpu_cause cpu_cause(const struct cpu_comparison *cpu)
{
	struct cpu_cause cause = { .place = find_place(cpu) };
	int direction = cpu->workload->moved;

	cause.may_be_fixed_time =
		!cpu->is_for_equal_work &&
		(cause.place == PLACE_TRADED || traded_with_probes(cpu));
	cause.may_have_moved = !direction && fmax(cpu->workload->result.low,
						  -cpu->workload->result.high) >
						     100 * LEAST_CHANGE;
	if (cause.place == PLACE_ACTIVITY_ALONE) {
		cause.in_tree = list_moved(cpu, cpu->tree);
		cause.outside = list_moved(cpu, cpu->outside);
		return cause;
	}
	if (cpu->tree->moved)
		cause.in_tree = blame(cpu, cpu->tree, cpu->tree->moved);
	else if (cause.place == PLACE_UNKNOWN)
		cause.in_tree = blame(cpu, cpu->tree, direction);
	if (direction && cause.place != PLACE_TREE)
		cause.outside = blame(cpu, cpu->outside, direction);
	return cause;
}

static bool is_minor(const struct cpu_comparison *cpu,
		     const struct result *time)
{
	for (int side = 0; side < NR_SIDES; side++)
		if (time->medians[side] >=
		    MINOR_PART * cpu->workload->result.medians[side])
			return false;
	return true;
}

bool cpu_part_is_minor(const struct cpu_comparison *cpu,
		       const struct cpu_part *part)
{
	return part->scope == CPU_ACTIVITY && !part->moved &&
	       is_minor(cpu, &part->result);
}

bool cpu_time_dwarfs(const struct cpu_comparison *cpu, const struct item *total)
{
	return is_minor(cpu, &total->results[METRIC_TOTAL]);
}

bool cpu_change_dwarfs(const struct cpu_comparison *cpu,
		       const struct item *total)
{
	const double *times = total->results[METRIC_TOTAL].medians;

	return cpu->workload->moved &&
	       fabs(times[NEW] - times[BASE]) <
		       MINOR_PART * fabs(cpu->workload->change_ns);
}

double cpu_percent_of_base(const struct cpu_comparison *cpu, double ns)
{
	return 100 * ns / cpu->workload->result.medians[BASE];
}
