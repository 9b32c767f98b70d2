// SPDX-License-Identifier: GPL-2.0-only
/* An IOVA domain's verdict: a sentence for each finding. */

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

	if (found.allocs_wait)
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

static const char *describe_waits(const struct recording *rec,
				  const struct iova_domain_report *domain,
				  struct diagnosis found)
{
	const struct free_stats *frees = &domain->free_stats;
	const char *text = "";

	if (found.allocs_wait && !found.long_calls)
		append_sentences(
			&text,
			phrase("The lock is contended: %s of alloc_iova's time went on waiting for it, not on searching.",
			       share_text(domain->stats.wait_ns,
					  domain->stats.alloc_ns)));
	if (found.frees_wait)
		append_sentences(
			&text,
			phrase("Frees wait for the lock: %s, or %s of free_iova's time.",
			       duration_text(rec->clock,
					     (double)frees->free_wait_ns),
			       share_text(frees->free_wait_ns,
					  frees->free_ns)));
	if (found.timer_waits)
		append_sentences(
			&text,
			phrase("The flush queue waits for the lock: %s of fq_flush_timeout's time, whose longest run took %s.",
			       share_text(frees->timer_wait_ns,
					  frees->timer_ns),
			       duration_text(rec->clock,
					     (double)frees->longest_timer_ns)));
	if (found.others_wait)
		append_sentences(
			&text,
			phrase("Code outside alloc_iova and free_iova waited %s for the lock.",
			       duration_text(rec->clock,
					     (double)frees->other_wait_ns)));
	if (found.queue_contended)
		append_sentences(
			&text,
			phrase("A flush queue's own lock is contended: the waits for it took %s.",
			       duration_text(rec->clock,
					     (double)frees->queue_wait_ns)));
	return text;
}

static const char *describe_overflow(const struct recording *rec,
				     const struct iova_domain_report *domain)
{
	struct misses sum = {};

	for (int size = 0; size < NR_CACHED_CLASSES; size++) {
		struct misses misses = diagnose_misses(rec, domain, size);

		sum.count += misses.count;
		sum.cold += misses.cold;
	}
	return phrase(
		"The depot overflows: the cache missed %s times, where a cold cache explains %s, because it gave ranges back to the tree.",
		count_text(sum.count), count_text(sum.cold));
}

static const char *describe_leak(const struct recording *rec,
				 const struct iova_domain_report *domain)
{
	uint64_t ranges = 0;

	for_each_in(holder, domain->holders, domain->nr_holders)
		ranges += ranges_leaked(rec, domain, holder);
	return phrase(
		"This looks like a leak: about %s of the %s ranges handed out were left behind, at a steady rate.",
		count_text(ranges), count_text(domain->handed_out));
}

static const char *describe_diagnosis(const struct recording *rec,
				      const struct iova_domain_report *domain)
{
	struct diagnosis found = diagnose_domain(rec, domain);
	const char *text = "";

	if (found.fails)
		append_sentences(&text,
				 phrase("%s request%s failed.",
					count_text(requests_refused(domain)),
					requests_refused(domain) == 1 ? "" :
									"s"));
	if (found.long_calls)
		append_sentences(&text,
				 describe_long_calls(rec, domain, found));
	append_sentences(&text, describe_waits(rec, domain, found));
	if (found.overflows)
		append_sentences(&text, describe_overflow(rec, domain));
	if (found.leaks)
		append_sentences(&text, describe_leak(rec, domain));
	if (*text)
		return text;
	if (!domain->stats.allocs)
		return "No request reached the allocator.";
	if (domain->wait_measured)
		return "Neither long searches nor waiting for the lock stand out.";
	return "No long searches stand out.";
}

const char *domain_name(const struct iova_domain_report *domain)
{
	const char *owner = domain->device;

	if (!owner)
		owner = phrase("%s allocator of engine %s", domain->key.tree,
			       domain->key.engine);
	return phrase("Domain %llu (%s)", (unsigned long long)domain->number,
		      owner);
}

const char *domain_summary(const struct recording *rec,
			   const struct iova_domain_report *domain)
{
	return phrase("%s. %s", domain_name(domain),
		      describe_diagnosis(rec, domain));
}
