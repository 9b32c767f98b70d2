// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "view/text/domains.h"
#include "view/words.h"

#define CACHED_CLASSES 6
/* Fewer long calls than this may be interrupts, unless they last this long. */
#define MIN_LONG_SEARCHES 10
#define STALL_NS 10000000
/* An emulator stops to translate, and whenever its host has other work. */
#define MIN_EMULATED_SEARCHES 100

char *domain_title(const struct iova_domain_report *domain)
{
	struct word engine = word_format("%s allocator of engine %s",
					 tree_names[domain->key.tree_id],
					 domain->key.engine);

	return xasprintf("Domain %llu (%s)", (unsigned long long)domain->number,
			 domain->device ? domain->device : engine.text);
}

static bool is_waiting(const struct domain_stats *stats)
{
	return stats->wait_ns * 2 > stats->alloc_ns;
}

static bool is_searching(const struct recording *rec,
			 const struct domain_stats *stats)
{
	bool enough = rec->clock == CLOCK_KIND_EMULATED ?
			      stats->long_searches >= MIN_EMULATED_SEARCHES :
			      stats->long_searches >= MIN_LONG_SEARCHES ||
				      stats->long_search_ns >= STALL_NS;
	bool dominant = stats->long_search_ns * 2 >
			stats->alloc_ns - stats->wait_ns;
	/* However many quick calls there were besides. */
	bool grave = stats->long_searches >= MIN_LONG_SEARCHES &&
		     stats->long_search_ns / stats->long_searches >=
			     STALL_NS / MIN_LONG_SEARCHES;

	/* Those who wait may be waiting for a long search. */
	return (dominant || grave) &&
	       stats->long_search_ns * 10 > stats->wait_ns && enough;
}

bool domain_is_in_trouble(const struct recording *rec,
			  const struct iova_domain_report *domain)
{
	return is_waiting(&domain->stats) || is_searching(rec, &domain->stats);
}

char *domain_verdict(const struct recording *rec,
		     const struct iova_domain_report *domain)
{
	const struct domain_stats *stats = &domain->stats;
	struct word waiting = word_share(stats->wait_ns, stats->alloc_ns);

	if (!stats->allocs)
		return xstrdup("No request reached the allocator.");
	if (is_searching(rec, stats))
		return xasprintf(
			"%s: %s of %s calls to alloc_iova spent %s each %s, %s of all its time.%s",
			domain->key.tree_id == TREE_RBTREE &&
					domain->wait_measured ?
				"This is the linear search" :
				"Some calls are very slow",
			word_count(stats->long_searches, 0).text,
			word_count(stats->allocs, 0).text,
			word_duration(rec->clock,
				      (double)stats->long_search_ns /
					      (double)stats->long_searches)
				.text,
			domain->wait_measured ? "searching" :
						"searching or waiting",
			word_share(stats->long_search_ns, stats->alloc_ns).text,
			is_waiting(stats) ?
				word_format(" Others queued behind them for %s.",
					    waiting.text)
					.text :
				"");
	if (is_waiting(stats))
		return xasprintf(
			"The lock is contended: %s of alloc_iova's time went on waiting for it, not on searching.",
			waiting.text);
	return xstrdup(
		domain->wait_measured ?
			"Neither long searches nor waiting for the lock stand out." :
			"No long searches stand out.");
}

static struct word size_class_name(int size)
{
	if (size < 2)
		return word_format("%d", size + 1);
	return size == NR_SIZE_CLASSES - 1 ?
		       word_format("%d+", (1 << size >> 1) + 1) :
		       word_format("%d-%d", (1 << size >> 1) + 1, 1 << size);
}

/* A cached range can be above the limit only if some request had a higher one. */
static const char *miss_reason(const struct domain_stats *stats, int size)
{
	const struct size_stats *mine = &stats->sizes[size];

	if (size >= CACHED_CLASSES)
		return "too large for the cache";
	if (mine->hits + mine->failures == mine->requests)
		return "";
	return mine->misses_32bit && stats->allocs_32bit < stats->allocs ?
		       "cache empty, or above 32 bits" :
		       "cache empty";
}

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
			table_row(&table, size_class_name(size).text,
				  word_count(mine->requests, 11).text,
				  word_share(mine->hits, mine->requests).text,
				  word_count(mine->failures, 8).text,
				  miss_reason(stats, size));
	}
	table_end(&table);
}

static void print_domain(FILE *out, enum markup markup,
			 const struct recording *rec,
			 const struct iova_domain_report *domain)
{
	const struct domain_stats *stats = &domain->stats;
	char *title = domain_title(domain),
	     *verdict = domain_verdict(rec, domain);

	fputc('\n', out);
	markup_paragraph(out, markup, false, "%s. %s", title, verdict);
	markup_paragraph(
		out, markup, true,
		"alloc_iova: %s calls, %s failed; %s had the 32-bit limit, and %s of those failed.",
		word_count(stats->allocs, 0).text,
		word_count(stats->failures, 0).text,
		word_count(stats->allocs_32bit, 0).text,
		word_count(stats->failures_32bit, 0).text);
	if (domain->wait_measured)
		markup_paragraph(
			out, markup, true,
			"Raw time: %s waiting for the lock, and %s searching and inserting.",
			word_duration(rec->clock, (double)stats->wait_ns).text,
			word_duration(rec->clock,
				      (double)stats->alloc_ns -
					      (double)stats->wait_ns)
				.text);
	markup_paragraph(
		out, markup, true,
		"Live entries: %+lld since the start, not a total; those that the cache holds or trims count as live.",
		(long long)(stats->allocs - stats->failures - stats->frees));
	print_sizes(out, markup, stats);
	free(title);
	free(verdict);
}

void domains_print(FILE *out, enum markup markup, const struct recording *rec)
{
	for (size_t i = 0; i < rec->details.nr_domains; i++)
		print_domain(out, markup, rec, &rec->details.domains[i]);
}
