// SPDX-License-Identifier: GPL-2.0-only
/* alloc_iova(): the search of a domain's tree for a free range. */
#include <inttypes.h>

#include "base/phrase.h"
#include "model/recording.h"
#include "ops/allocators.h"
#include "ops/rows.h"
#include "trace/session.h"
#include "trace/source/source.h"

/* A search that finds a gap near the last one takes under a thousandth of this. */
#define STALL_NS 1000000

const struct op_total iova_total = {
	.name = "iova",
	.title = "all alloc_iova and free_iova calls",
	.adjective = "IOVA",
	.events = "calls",
	.events_in_full = "IOVA calls",
	.if_unobservable = "IOVA unobservable",
};

const struct op_sources iova_sources = {
	.title = "IOVA allocator",
	.in_kernel = SOURCES(&iova_fentry_source, &iova_kprobe_source),
	.machine_wide = true,
	.in_carried_engine = SOURCES(&iova_hook_source, &iova_fentry_source,
				     &iova_kprobe_source),
	/* Kprobes cost more than fentry, but no task is preempted inside one. */
	.if_preemptible = SOURCES(&iova_kprobe_source, &iova_fentry_source),
};

const char *describe_iova_domain(struct session *session, const uint64_t *args)
{
	return args[ARG_DOMAIN] ? phrase("domain %" PRIu64, args[ARG_DOMAIN]) :
				  "domain unknown";
}

const char *describe_iova_request(struct session *session, const uint64_t *args)
{
	return phrase("%" PRIu64 " pages, limit pfn %#" PRIx64 ", %s",
		      args[ARG_PAGES], args[ARG_LIMIT],
		      describe_iova_domain(session, args));
}

static const struct op_path paths[] = {
	{ .name = "ok", .is_featured = true },
	{ .name = "failed", .is_featured = true },
	{ .name = UNKNOWN_PATH },
	{},
};

/* Says so if the running kernel's allocator was probed and never called. */
static const char *say_if_unreached(const struct recording *rec)
{
	uint64_t nr_requests = 0;
	bool probed = false;

	/* Without the rbtree, any of the others may be the kernel's own. */
	for_each_allocator(allocator) {
		struct series_key searches = series_key_of(
			KERNEL_ENGINE, "alloc_iova", allocator->name, "ok");
		struct series_key requests =
			series_key_of(KERNEL_ENGINE, "alloc_iova_fast",
				      allocator->name, "ok");
		const struct series *series = recording_find(rec, &searches);

		if (!series)
			continue;
		if (series->coverage != COVERAGE_COMPLETE ||
		    recording_group_count(rec, &searches))
			return NULL;
		probed = true;
		nr_requests += recording_group_count(rec, &requests);
		if (allocator == kernel_allocator)
			break;
	}
	if (!probed)
		return NULL;
	if (!nr_requests)
		return "Nothing reached the kernel's IOVA allocator: no device behind a translating IOMMU mapped anything.";
	return phrase(
		"The workload never reached the IOVA allocator: the per-CPU cache served all %s requests.",
		count_text(nr_requests));
}

const struct operation alloc_iova_operation = {
	.name = "alloc_iova",
	.function = "alloc_iova",
	.paths = paths,
	.nests_in = &alloc_iova_fast_operation,
	.total = &iova_total,
	.stall_ns = STALL_NS,
	.stall_title = "The IOVA allocator",
	.stall_advice =
		"Record with --slow 100us to find the device and the cause.",
	.unknown_means_missed = true,
	.count_loss = "unseen_allocations",
	.sources = &iova_sources,
	.describe_arguments = describe_iova_request,
	.remark = say_if_unreached,
};
