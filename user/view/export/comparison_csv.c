// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as CSV. */
#include <math.h>

#include "analysis/doubt.h"
#include "analysis/replays.h"
#include "view/export/exports.h"
#include "view/text/comparison.h"

static void number(FILE *out, double value)
{
	fputc(',', out);
	if (!isnan(value))
		fprintf(out, "%.12g", value);
}

static const char *coverage_of(const struct item *item, enum side_name side)
{
	const struct item_side *mine = &item->sides[side];

	if (mine->unobservable || mine->partial)
		return mine->unobservable ? "unobservable" : "partial";
	return item->results[METRIC_COUNT].runs[side].count ? "complete" : "";
}

static double timed_percent(const struct item *item, enum side_name side)
{
	const struct time_total *total = &item->sides[side].total;

	return total->count > 0 ? 100 * total->timed / total->count : NAN;
}

static const char *unresolved_sides(const struct item *item, enum metric metric)
{
	if (both_are_unresolved(item, metric))
		return "both";
	if (side_is_unresolved(item, metric, BASE))
		return "base";
	return side_is_unresolved(item, metric, NEW) ? "new" : "";
}

/* The columns from "metric" to "new_runs". */
static void print_result(FILE *out, const char *metric,
			 const struct result *result)
{
	csv_text(out, metric);
	number(out, result->medians[BASE]);
	number(out, result->medians[NEW]);
	number(out, result->change);
	number(out, result->p);
	csv_text(out, verdict_names[result->verdict]);
	number(out, result->p_holm);
	number(out, result->low);
	number(out, result->high);
	fprintf(out, ",%zu,%zu", result->runs[BASE].count,
		result->runs[NEW].count);
}

static bool names_its_sides(const struct comparison *cmp)
{
	return side_is_replayed(&cmp->sides[BASE]);
}

static const char *source_of(const struct side *side)
{
	const char *title = side->conditions[CONDITION_KERNEL];

	return side->allocator ?
		       phrase("%s, %s", title, side->allocator->name) :
		       title;
}

/* What a total of time is for; then, as a replay may have several, which comparison this is. */
static void print_last_columns(FILE *out, const struct comparison *cmp,
			       bool is_scaled)
{
	csv_text(out, is_scaled ? work_unit_name(&cmp->work) : "");
	if (names_its_sides(cmp)) {
		csv_text(out, cmp->sides[BASE].conditions[CONDITION_WORKLOAD]);
		csv_text(out, source_of(&cmp->sides[BASE]));
		csv_text(out,
			 cmp->is_one_sided ? "" : source_of(&cmp->sides[NEW]));
	}
	fputs("\r\n", out);
}

static void print_base_alone(FILE *out, const char *metric,
			     const struct result *result)
{
	csv_text(out, metric);
	number(out, result->medians[BASE]);
	fprintf(out, ",,,,,,,,%zu,0", result->runs[BASE].count);
}

static void print_row(FILE *out, const struct comparison *cmp,
		      const struct item *item, enum metric metric)
{
	const struct result *result = &item->results[metric];

	if (item->kind == ITEM_SERIES)
		csv_key(out, &item->key);
	else if (item->kind == ITEM_READS)
		fputs("all,modelled_read,all,all", out);
	else if (item->kind == ITEM_WHOLE_TREES)
		fputs("all,whole_tree,all,all", out);
	else if (item->kind == ITEM_MEMORY)
		fprintf(out, "%s,memory,all,all", item->key.engine);
	else
		fprintf(out, "all,%s,all,all",
			item->kind == ITEM_TOTAL ? item->sum_of->name :
						   "workload");
	(cmp->is_one_sided ? print_base_alone :
			     print_result)(out, metrics[metric].name, result);
	csv_text(out, coverage_of(item, BASE));
	csv_text(out, coverage_of(item, NEW));
	number(out, timed_percent(item, BASE));
	number(out, timed_percent(item, NEW));
	csv_text(out, unresolved_sides(item, metric));
	print_last_columns(out, cmp, metric == METRIC_TOTAL && item->is_scaled);
}

static void print_cpu_row(FILE *out, const struct comparison *cmp,
			  const struct cpu_part *part)
{
	static const char *const metric_names[] = {
		[CPU_WORKLOAD] = "cpu_ns",
		[CPU_TREE] = "tree_cpu_ns",
		[CPU_OUTSIDE] = "outside_cpu_ns",
		[CPU_ACTIVITY] = "cpu_ns",
	};
	bool is_activity = part->scope == CPU_ACTIVITY;

	fputs("all,profile", out);
	csv_text(out, is_activity ? realm_names[part->key.realm] : "all");
	csv_text(out, is_activity ? part->key.activity : "all");
	print_result(out, metric_names[part->scope], &part->result);
	/* The next columns are about counted events. */
	fputs(",,,,,", out);
	print_last_columns(out, cmp, true);
}

void comparisons_csv(FILE *out, struct comparison *const all[], size_t count)
{
	fputs("engine,op,tree,path,metric,base,new,change_pct,p_value,verdict,p_holm,low_pct,high_pct,base_runs,new_runs,base_coverage,new_coverage,base_timed_pct,new_timed_pct,below_resolution,scaled_per",
	      out);
	fputs(names_its_sides(all[0]) ? ",capture,base_source,new_source\r\n" :
					"\r\n",
	      out);
	for (size_t i = 0; i < count; i++) {
		for_each_result(all[i], item, metric)
			if (comparison_has_row(all[i], item, metric))
				print_row(out, all[i], item, metric);
		for_each_cpu_part(all[i]->cpu, part)
			print_cpu_row(out, all[i], part);
	}
}
