// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "analysis/diagnosis.h"
#include "analysis/essentials.h"
#include "view/text/report.h"
#include "view/words.h"

#define LEAKS_SHOWN 3
#define OTHER_VERDICTS_SHOWN 3

static const char *size_class_name(int size)
{
	if (size < 2)
		return phrase("%d", size + 1);
	return size == NR_SIZE_CLASSES - 1 ?
		       phrase("%d+", (1 << size >> 1) + 1) :
		       phrase("%d-%d", (1 << size >> 1) + 1, 1 << size);
}

static const char *const miss_causes[] = {
	[MISS_NONE] = "",
	[MISS_TOO_LARGE] = "too large for the cache",
	[MISS_EMPTY] = "cache empty",
	[MISS_EMPTY_OR_ABOVE_LIMIT] = "cache empty, or above 32 bits",
	[MISS_COLD] = "cold cache",
	[MISS_MOSTLY_COLD] = "mostly a cold cache",
	[MISS_OVERFLOW] = "depot overflow",
	[MISS_FLUSHED] = "cache flushed after failures",
	[MISS_OTHER_CPUS] = "cached on other CPUs",
};

static void print_sizes(FILE *out, enum markup markup,
			const struct recording *rec,
			const struct iova_domain_report *domain)
{
	struct table table = { out, markup, { 10, 11, 10, 8, -30 }, 0 };

	for (int size = 0; size < NR_SIZE_CLASSES; size++) {
		const struct size_stats *mine = &domain->stats.sizes[size];

		if (mine->requests && !table.rows) {
			if (markup == MARKUP_MARKDOWN)
				print_gap(out, markup);
			table_row(&table, "pages", "requests", "cache hits",
				  "failed", "misses");
		}
		if (mine->requests)
			table_row(&table, size_class_name(size),
				  short_count_text(mine->requests, 11),
				  share_text(mine->hits, mine->requests),
				  short_count_text(mine->failures, 8),
				  miss_causes[diagnose_misses(rec, domain, size)
						      .cause]);
	}
	table_end(&table);
}

static const char *count_or_none(uint64_t count)
{
	return count ? count_text(count) : "none";
}

static void print_census(FILE *out, enum markup markup,
			 const struct iova_domain_report *domain)
{
	const struct domain_stats *stats = &domain->stats;
	const struct census *census = &domain->census;

	if (census->reading == READING_NONE) {
		print_note(
			out, markup,
			"Live entries: %+lld since the start, not a total; those that the cache holds or trims count as live.",
			(long long)(stats->allocs - stats->failures -
				    stats->frees));
		return;
	}
	print_note(
		out, markup,
		"Ranges %s%s: %s held by callers%s or reserved, and %s in the cache.",
		domain->freed ? "when it was freed" : "at the end",
		census->reading == READING_EXACT ?
			"" :
			", roughly, as it was in use",
		count_or_none(ranges_held(census)),
		domain->device ? ", waiting in a flush queue" : "",
		count_or_none(census->cached));
}

static const char *const failure_causes[] = {
	[FAILURE_UNKNOWN] = "Other calls changed that meanwhile.",
	[FAILURE_FULL] = "The space was too full.",
	[FAILURE_FRAGMENTED] = "The space was fragmented.",
	[FAILURE_MISALIGNED] = "No gap had an aligned place for it.",
	[FAILURE_HAD_ROOM] =
		"It would have fitted: the allocator missed the gap, or had no memory.",
};

static const char *const request_kinds[NR_REQUEST_KINDS] = {
	[REQUEST_ALIGNED] = "",
	[REQUEST_UNALIGNED] = ", unaligned",
	[REQUEST_FAST] = "",
	[REQUEST_FIRST_TRY] = ", as a first try that does not flush the cache",
};

static const char *space_text(const struct failed_request *failed)
{
	if (failed->reading == READING_NONE)
		return "The free space could not be read.";
	return phrase(
		"Pages free up to there%s: %s, of which the largest gap had %s. %s",
		failed->count == 1 ? "" : " the first time",
		count_text(failed->space.pages),
		count_text(failed->space.largest_gap),
		failure_causes[diagnose_failure(failed)]);
}

static void print_failures(FILE *out, enum markup markup,
			   const struct iova_domain_report *domain)
{
	uint64_t listed = 0;

	for_each_in(failed, domain->failed, domain->nr_failed) {
		print_note(out, markup,
			   "Failed%s: %s page%s, limit pfn %#" PRIx64 "%s. %s",
			   failed->count == 1 ?
				   "" :
				   phrase(" %s times",
					  count_text(failed->count)),
			   count_text(failed->pages),
			   failed->pages == 1 ? "" : "s",
			   (uint64_t)failed->limit_pfn,
			   request_kinds[failed->kind], space_text(failed));
		listed += failed->count;
	}
	if (domain->failed_requests > listed)
		print_note(out, markup, "Failures that are not listed: %s.",
			   count_text(domain->failed_requests - listed));
}

static void print_holder(FILE *out, enum markup markup, const char *heading,
			 const struct holder *holder)
{
	print_note(
		out, markup,
		"%s: %s ranges, of %s pages in all, with %s from the last quarter of the allocations. %s",
		heading, count_text(holder->ranges), count_text(holder->pages),
		count_or_none(holder->by_quarter[NR_QUARTERS - 1]),
		holder->function ? "They were allocated by" :
				   "Their stacks were not kept.");
	if (holder->function)
		stack_print(out, markup, &holder->stack, holder->function);
}

/* The stacks that leak, or else the one that holds the most. */
static void print_holders(FILE *out, enum markup markup,
			  const struct recording *rec,
			  const struct iova_domain_report *domain)
{
	size_t leaks = 0;

	for_each_in(holder, domain->holders, domain->nr_holders)
		if (ranges_leaked(rec, domain, holder) && leaks++ < LEAKS_SHOWN)
			print_holder(out, markup, "Never freed", holder);
	if (leaks > LEAKS_SHOWN)
		print_note(out, markup,
			   "The recording has the stacks of %zu more.",
			   leaks - LEAKS_SHOWN);
	if (!leaks && domain->nr_holders && domain->holders->ranges >= MIN_LEAK)
		print_holder(out, markup, "The most that one stack still held",
			     domain->holders);
}

static void print_domain(FILE *out, enum markup markup, const char *title,
			 const struct recording *rec,
			 const struct iova_domain_report *domain)
{
	const struct domain_stats *stats = &domain->stats;
	double search_ns = (double)stats->alloc_ns - (double)stats->wait_ns;

	print_gap(out, markup);
	print_title(out, markup, "%s", title);
	print_note(
		out, markup,
		"alloc_iova: %s calls, %s failed; %s had the 32-bit limit, and %s of those failed.",
		count_text(stats->allocs), count_text(stats->failures),
		count_text(stats->allocs_32bit),
		count_text(stats->failures_32bit));
	if (domain->wait_measured)
		print_note(
			out, markup,
			"Raw time: %s waiting for the lock, and %s searching and inserting.",
			duration_text(rec->clock, (double)stats->wait_ns),
			duration_text(rec->clock, search_ns));
	print_census(out, markup, domain);
	print_failures(out, markup, domain);
	print_holders(out, markup, rec, domain);
	print_sizes(out, markup, rec, domain);
}

void domains_print_some(FILE *out, enum markup markup,
			const struct recording *rec, bool troubled)
{
	for_each_in(domain, rec->details.domains, rec->details.nr_domains)
		if (domain_is_troubled(rec, domain) == troubled)
			print_domain(out, markup, domain_summary(rec, domain),
				     rec, domain);
}

const char *quiet_domains_text(const struct recording *rec)
{
	size_t troubled = count_troubled_domains(rec);

	return phrase("Nothing stands out in %s.",
		      counted_text(rec->details.nr_domains - troubled,
				   troubled ? "other IOVA domain" :
					      "IOVA domain"));
}

/* The worst domain's figures, whose verdict is in the finding, and the others' verdicts. */
static void print_briefly(FILE *out, enum markup markup,
			  const struct recording *rec)
{
	const struct iova_domain_report *worst = find_worst_domain(rec);
	size_t quiet = rec->details.nr_domains - count_troubled_domains(rec);
	size_t others = 0;

	if (quiet_domains_lead(rec))
		return;
	if (worst)
		print_domain(out, markup, domain_name(worst), rec, worst);
	if (rec->details.nr_domains > !!worst)
		print_gap(out, markup);
	for_each_in(domain, rec->details.domains, rec->details.nr_domains)
		if (domain != worst && domain_is_troubled(rec, domain) &&
		    others++ < OTHER_VERDICTS_SHOWN)
			print_note(out, markup, "%s",
				   domain_summary(rec, domain));
	if (others > OTHER_VERDICTS_SHOWN)
		print_note(out, markup, "--full has the trouble of %s.",
			   counted_text(others - OTHER_VERDICTS_SHOWN,
					"more domain"));
	if (quiet)
		print_note(out, markup, "%s", quiet_domains_text(rec));
}

void domains_print(FILE *out, enum markup markup, enum verbosity verbosity,
		   const struct recording *rec)
{
	if (verbosity == VERBOSITY_BRIEF) {
		print_briefly(out, markup, rec);
		return;
	}
	for_each_in(domain, rec->details.domains, rec->details.nr_domains)
		print_domain(out, markup, domain_summary(rec, domain), rec,
			     domain);
}
