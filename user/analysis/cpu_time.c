// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the runs' profiles. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/cpu_time.h"
#include "analysis/shares.h"

void cpu_comparison_destroy(struct cpu_comparison *cpu)
{
	for (int side = 0; side < NR_SIDES; side++) {
		for_each_in(run, cpu->sides[side].runs,
			    cpu->sides[side].nr_runs)
			profile_free(&run->activities);
		free(cpu->sides[side].runs);
		for_each_cpu_part(cpu, part)
			free(part->result.runs[side].values);
	}
	free(cpu->parts);
	free(cpu->event);
	free(cpu);
}

void cpu_set_obstacle(struct cpu_comparison *cpu, enum cpu_obstacle obstacle)
{
	if (!cpu->obstacle || obstacle < cpu->obstacle)
		cpu->obstacle = obstacle;
}

static void find_obstacles(struct cpu_comparison *cpu,
			   const struct recording *rec)
{
	if (!rec->profile.event) {
		cpu_set_obstacle(cpu, CPU_RUN_WITHOUT_PROFILE);
		return;
	}
	if (has_events_of_carried_engine(rec))
		cpu_set_obstacle(cpu, CPU_CARRIED_ENGINE);
	if (rec->profile.limit)
		cpu_set_obstacle(cpu, CPU_INCOMPLETE);
	if (!cpu->event)
		cpu->event = xstrdup(rec->profile.event);
	if (strcmp(cpu->event, rec->profile.event) != 0)
		cpu_set_obstacle(cpu, CPU_EVENTS_DIFFER);
}

/*
 * A busy task's number of samples is good to about one, but that of a task which runs
 * in short bursts is a Poisson count. The kernel's own account of a command's CPU time
 * shows how far off this run's is. Without that, the worse is assumed.
 */
static double total_variance(const struct recording *rec, struct sampled all,
			     double period_ns)
{
	double error =
		((double)all.cpu_ns - (double)rec->command_cpu_ns) / period_ns;

	if (!rec->command_cpu_ns || strcmp(rec->target, "command") != 0)
		return (double)all.samples;
	return fmin(1 + error * error, (double)all.samples);
}

void cpu_add_run(struct cpu_comparison *cpu, enum side_name side,
		 const struct recording *rec)
{
	struct profile_totals totals = profile_totals(&rec->profile);
	struct cpu_side *mine = &cpu->sides[side];
	struct cpu_run *run;
	double period_ns;

	find_obstacles(cpu, rec);
	if (cpu->obstacle)
		return;
	mine->samples += totals.cpu.samples;
	run = APPEND(mine->runs, mine->nr_runs);
	run->activities = profile_summary(&rec->profile, BY_ACTIVITY);
	run->all = (struct sampled){ totals.cpu.samples + totals.probe.samples,
				     totals.cpu.cpu_ns + totals.probe.cpu_ns };
	if (!run->all.samples)
		return;
	period_ns = (double)run->all.cpu_ns / (double)run->all.samples;
	run->total_variance = total_variance(rec, run->all, period_ns);
	run->missed_ns = (double)rec->profile.missed_samples * period_ns;
}

void cpu_run_scale(struct cpu_run *run, double scale)
{
	for_each_profile_row(&run->activities, row)
		row->sampled.cpu_ns =
			llround(scale * (double)row->sampled.cpu_ns);
	run->all.cpu_ns = llround(scale * (double)run->all.cpu_ns);
	run->missed_ns *= scale;
}

static bool part_includes(const struct cpu_part *part,
			  const struct profile_key *key)
{
	switch (part->scope) {
	case CPU_WORKLOAD:
		return key->realm != REALM_PROBE;
	case CPU_TREE:
		return key->realm == REALM_TREE;
	case CPU_OUTSIDE:
		return key->realm != REALM_TREE && key->realm != REALM_PROBE;
	default:
		return key->realm == part->key.realm &&
		       !strcmp(key->activity, part->key.activity);
	}
}

struct sampled cpu_part_in_run(const struct cpu_part *part,
			       const struct cpu_run *run)
{
	struct sampled sum = {};

	for_each_profile_row(&run->activities, row) {
		if (!part_includes(part, &row->key))
			continue;
		sum.samples += row->sampled.samples;
		sum.cpu_ns += row->sampled.cpu_ns;
	}
	return sum;
}

/* By realm, then as the table of activities has them, with unknown ones last. */
static int listing_order(const void *first, const void *second)
{
	const struct profile_key *a = &((const struct profile_row *)first)->key,
				 *b = &((const struct profile_row *)second)->key;
	const struct activity *end = activities + NR_ACTIVITIES;

	return COMPARE(a->realm, b->realm) ?:
		       COMPARE(activity_named(a->activity) ?: end, activity_named(b->activity) ?: end) ?:
		       strcmp(a->activity, b->activity);
}

/* Returns the index of the scope's own part, which its activities follow. */
static size_t list_scope(struct cpu_comparison *cpu, enum cpu_scope scope,
			 const struct profile *seen)
{
	const struct cpu_part whole = { .scope = scope };
	size_t index = cpu->nr_parts;

	*APPEND(cpu->parts, cpu->nr_parts) = whole;
	for_each_profile_row(seen, row)
		if (part_includes(&whole, &row->key))
			*APPEND(cpu->parts, cpu->nr_parts) =
				(struct cpu_part){ .scope = CPU_ACTIVITY,
						   .key = row->key };
	return index;
}

void cpu_list_parts(struct cpu_comparison *cpu)
{
	struct profile seen = {};
	size_t tree, outside;

	for_each_in(side, cpu->sides, NR_SIDES)
		for_each_in(run, side->runs, side->nr_runs)
			for_each_profile_row(&run->activities, row)
				profile_add(&seen, &row->key, row->sampled);
	SORT(seen.rows, seen.nr_rows, listing_order);
	APPEND(cpu->parts, cpu->nr_parts)->scope = CPU_WORKLOAD;
	tree = list_scope(cpu, CPU_TREE, &seen);
	outside = list_scope(cpu, CPU_OUTSIDE, &seen);
	cpu->workload = cpu->parts;
	cpu->tree = &cpu->parts[tree];
	cpu->outside = &cpu->parts[outside];
	profile_free(&seen);
}
