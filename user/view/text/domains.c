// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/diagnosis.h"
#include "view/text/report.h"
#include "view/words.h"

static const char *describe_long_calls(const struct recording *rec,
				       const struct iova_domain_report *domain,
				       struct diagnosis found)
{
	const struct domain_stats *stats = &domain->stats;
	double mean_ns =
		(double)stats->long_search_ns / (double)stats->long_searches;
	const char *queue = "";

	if (found.contended)
		queue = phrase(" Others queued behind them for %s.",
			       share_text(stats->wait_ns, stats->alloc_ns));
	return phrase(
		"%s: %s of %s calls to alloc_iova spent %s each %s, %s of all its time.%s",
		found.linear_search ? "This is the linear search" :
				      "Some calls are very slow",
		count_text(stats->long_searches), count_text(stats->allocs),
		duration_text(rec->clock, mean_ns),
		domain->wait_measured ? "searching" : "searching or waiting",
		share_text(stats->long_search_ns, stats->alloc_ns), queue);
}

static const char *describe_diagnosis(const struct recording *rec,
				      const struct iova_domain_report *domain)
{
	struct diagnosis found = diagnose_domain(rec, domain);
	const struct domain_stats *stats = &domain->stats;

	if (!stats->allocs)
		return "No request reached the allocator.";
	if (found.long_calls)
		return describe_long_calls(rec, domain, found);
	if (found.contended)
		return phrase(
			"The lock is contended: %s of alloc_iova's time went on waiting for it, not on searching.",
			share_text(stats->wait_ns, stats->alloc_ns));
	if (domain->wait_measured)
		return "Neither long searches nor waiting for the lock stand out.";
	return "No long searches stand out.";
}

const char *domain_summary(const struct recording *rec,
			   const struct iova_domain_report *domain)
{
	const char *owner = domain->device;

	if (!owner)
		owner = phrase("%s allocator of engine %s", domain->key.tree,
			       domain->key.engine);
	return phrase("Domain %llu (%s). %s",
		      (unsigned long long)domain->number, owner,
		      describe_diagnosis(rec, domain));
}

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
};

static void print_sizes(FILE *out, enum markup markup,
			const struct domain_stats *stats)
{
	struct table table = { out, markup, { 10, 11, 10, 8, -30 }, 0 };

	for (int size = 0; size < NR_SIZE_CLASSES; size++) {
		const struct size_stats *mine = &stats->sizes[size];

		if (mine->requests && !table.rows)
			table_row(&table, "pages", "requests", "cache hits",
				  "failed", "misses");
		if (mine->requests)
			table_row(&table, size_class_name(size),
				  short_count_text(mine->requests, 11),
				  share_text(mine->hits, mine->requests),
				  short_count_text(mine->failures, 8),
				  miss_causes[diagnose_misses(stats, size)]);
	}
	table_end(&table);
}

static void print_domain(FILE *out, enum markup markup,
			 const struct recording *rec,
			 const struct iova_domain_report *domain)
{
	const struct domain_stats *stats = &domain->stats;
	double search_ns = (double)stats->alloc_ns - (double)stats->wait_ns;

	fputc('\n', out);
	print_paragraph(out, markup, "%s", domain_summary(rec, domain));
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
	print_note(
		out, markup,
		"Live entries: %+lld since the start, not a total; those that the cache holds or trims count as live.",
		(long long)(stats->allocs - stats->failures - stats->frees));
	print_sizes(out, markup, stats);
}

void domains_print(FILE *out, enum markup markup, const struct recording *rec)
{
	for (size_t i = 0; i < rec->details.nr_domains; i++)
		print_domain(out, markup, rec, &rec->details.domains[i]);
}
