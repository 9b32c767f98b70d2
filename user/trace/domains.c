// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include <bpf/bpf.h>

#include "base/text.h"
#include "trace/domains.h"

/* The functions that a spinlock calls only when it is contended. */
static const struct slow_path {
	const char *function;
	enum {
		/* Where a waiter spins; a kernel has one of these. */
		SPINS,
		/* The same, in a guest that has paravirtual spinlocks. */
		SPINS_IN_GUEST,
		/* Where a waiter sleeps, on PREEMPT_RT. */
		SLEEPS,
		/* Where the holder wakes it. */
		WAKES,
	} role;
} slow_paths[] = {
	{ "native_queued_spin_lock_slowpath", SPINS },
	{ "queued_spin_lock_slowpath", SPINS },
	{ "__pv_queued_spin_lock_slowpath", SPINS_IN_GUEST },
	{ "rtlock_slowlock_locked", SLEEPS },
	{ "rt_mutex_slowunlock", WAKES },
};

/* Whichever of these a kernel has. */
static const char *const mappers[] = { "iommu_dma_map_sg", "iommu_dma_map_page",
				       "iommu_dma_map_phys", "iommu_dma_alloc",
				       "dma_iova_try_alloc" };

static int attach_slow_path(struct call_probe *wait, struct session *session,
			    const char *function, struct error *err)
{
	struct call_site *site = &wait->sites[wait->nr_sites++];

	snprintf(site->programs, sizeof(site->programs), "wait");
	snprintf(site->function, sizeof(site->function), "%s", function);
	if (!object_open(&wait->probe.object, session, PROGRAMS_CONTENTION, 1,
			 err) &&
	    !calls_attach(wait, err))
		return 0;
	object_close(&wait->probe.object);
	return -1;
}

static void attach_namer(struct object *namer, struct session *session)
{
	struct error ignored;

	if (object_open(namer, session, PROGRAMS_CONTENTION, 1, &ignored))
		return;
	object_use(namer, "name_domain");
	if (object_load(namer)) {
		object_close(namer);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(mappers); i++)
		object_keep(namer, bpf_program__attach_kprobe(
					   object_use(namer, "name_domain"),
					   false, mappers[i]));
}

void domains_attach(struct domain_watch *watch, const struct probe *iova)
{
	struct session *session = iova->object.session;
	bool sleeping = session->kernel.sleeping_spinlocks;

	watch->waits = xcalloc(ARRAY_SIZE(slow_paths), sizeof(*watch->waits));
	for (size_t i = 0; i < ARRAY_SIZE(slow_paths); i++) {
		const struct slow_path *path = &slow_paths[i];
		/* A lock that sleeps has a spinning one inside it, at its start. */
		bool essential = path->role == (sleeping ? SLEEPS : SPINS);
		struct error ignored;

		if (!sleeping && (path->role == SLEEPS || path->role == WAKES))
			continue;
		if (essential && watch->measured)
			continue;
		watch->waits[i].probe.ops = iova->ops;
		watch->waits[i].probe.engine = iova->engine;
		if (!attach_slow_path(&watch->waits[i], session, path->function,
				      essential ? &watch->why_no_waits :
						  &ignored))
			watch->measured |= essential;
	}
	attach_namer(&watch->namer, session);
}

void domains_close(struct domain_watch *watch)
{
	for (size_t i = 0; watch->waits && i < ARRAY_SIZE(slow_paths); i++)
		object_close(&watch->waits[i].probe.object);
	object_close(&watch->namer);
	free(watch->waits);
	free(watch->addresses);
}

uint64_t domains_number(struct domain_watch *watch, uint64_t address)
{
	for (size_t i = 0; i < watch->count; i++)
		if (watch->addresses[i] == address)
			return i + 1;
	*APPEND(watch->addresses, watch->count) = address;
	return watch->count;
}

static char *device_of(const struct domain_watch *watch, uint64_t address)
{
	struct device_name name;
	char *text;

	if (!watch->namer.bpf ||
	    bpf_map_lookup_elem(object_map_fd(&watch->namer, "devices"),
				&address, &name))
		return NULL;
	text = xasprintf("%s%s%s", name.device, *name.driver ? " " : "",
			 name.driver);
	text_replace(&text, text);
	return text;
}

static bool missed_waits(const struct domain_watch *watch)
{
	for (size_t i = 0; i < ARRAY_SIZE(slow_paths); i++)
		if (object_misses(&watch->waits[i].probe.object))
			return true;
	return false;
}

void domains_read(struct domain_watch *watch, const struct probe *iova,
		  struct recording *rec)
{
	struct domain_stats stats;
	struct domain_key key;

	for (bool first = true;
	     object_next(&iova->object, "domains", first, &key, &stats);
	     first = false) {
		*APPEND(rec->details.domains, rec->details.nr_domains) =
			(struct iova_domain_report){
				.key = iova->series[IOVA_TALLY(key.allocator,
							       TALLY_ALLOC_OK)]
					       ->key,
				.number = domains_number(watch, key.address),
				.device = device_of(watch, key.address),
				.wait_measured = watch->measured,
				.stats = stats,
			};
		if (missed_waits(watch))
			recording_add_note(
				rec,
				"The kernel withheld some waits for a spinlock from the probe; any that were for a domain's lock are shown as searching.");
		if (!watch->measured)
			recording_add_note(
				rec,
				"The wait for IOVA locks was not measured: %s; %s.",
				watch->why_no_waits.cause,
				watch->why_no_waits.remedy);
	}
}
