// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include <bpf/bpf.h>

#include "base/phrase.h"
#include "base/text.h"
#include "trace/probe/calls.h"
#include "trace/probe/domains.h"

#include "contention.skel.h"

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

/* These tell which device has a domain. A kernel has only some of them. */
static const char *const mappers[] = { "iommu_dma_map_sg", "iommu_dma_map_page",
				       "iommu_dma_map_phys", "iommu_dma_alloc",
				       "dma_iova_try_alloc" };

struct domains {
	struct probe_plan plans[ARRAY_SIZE(slow_paths)];
	struct probe *waits[ARRAY_SIZE(slow_paths)]; /* NULL where not attached */
	bool waits_measured;
	struct error why_no_waits;
	struct probe namer; /* only its object is used */
};

/* It counts nothing itself, but adds each wait to the IOVA call around it. */
static int wait_open(struct probe *probe, struct error *err)
{
	struct contention_bpf *skel = CALLS_OPEN(probe, contention, 1, err);

	if (!skel)
		return -1;
	calls_add_site(probe, PROGRAMS_OF(skel, wait), probe->plan->function);
	return 0;
}

#define WAIT_STEPS                                                  \
	.probe_size = sizeof(struct call_probe), .open = wait_open, \
	.close = calls_close

static const struct source wait_fentry_source = { CALL_STEPS(SOURCE_FENTRY),
						  WAIT_STEPS };
static const struct source wait_kprobe_source = { CALL_STEPS(SOURCE_KPROBE),
						  WAIT_STEPS };

static void attach_namer(struct probe *namer)
{
	struct error ignored;
	struct contention_bpf *skel =
		PROBE_OPEN(namer, contention, 1, &ignored);

	if (skel)
		program_enable(skel->progs.name_domain);
	if (!skel || object_load(&namer->object)) {
		object_close(&namer->object);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(mappers); i++)
		object_keep(&namer->object,
			    bpf_program__attach_kprobe(skel->progs.name_domain,
						       false, mappers[i]));
}

struct domains *domains_attach(const struct probe *iova)
{
	struct domains *domains = xcalloc(1, sizeof(*domains));
	bool sleeping = iova->session->kernel.sleeping_spinlocks;
	bool by_kprobe = calls_method(iova) == BY_HOOK ?
				 prefers_kprobes(iova->session) :
				 calls_by_kprobe(iova);
	const struct source *source = by_kprobe ? &wait_kprobe_source :
						  &wait_fentry_source;

	for (size_t i = 0; i < ARRAY_SIZE(slow_paths); i++) {
		const struct slow_path *path = &slow_paths[i];
		/* A lock that sleeps has a spinning one inside it, at its start. */
		bool essential = path->role == (sleeping ? SLEEPS : SPINS);
		struct error ignored;

		if (!sleeping && (path->role == SLEEPS || path->role == WAKES))
			continue;
		if (essential && domains->waits_measured)
			continue;
		domains->plans[i] = *iova->plan;
		domains->plans[i].function = path->function;
		domains->waits[i] = probe_create(
			source, &domains->plans[i], iova->session,
			essential ? &domains->why_no_waits : &ignored);
		if (essential && domains->waits[i])
			domains->waits_measured = true;
	}
	domains->namer.session = iova->session;
	attach_namer(&domains->namer);
	return domains;
}

void domains_close(struct domains *domains)
{
	if (!domains)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(slow_paths); i++)
		probe_destroy(domains->waits[i]);
	object_close(&domains->namer.object);
	free(domains);
}

static char *device_of(const struct domains *domains, uint64_t address)
{
	const struct contention_bpf *skel = domains->namer.object.skeleton;
	struct device_name name;

	if (!skel || bpf_map_lookup_elem(bpf_map__fd(skel->maps.devices),
					 &address, &name))
		return NULL;
	return text_escape(phrase("%s%s%s", name.device,
				  *name.driver ? " " : "", name.driver));
}

static void add_notes(const struct domains *domains, struct recording *rec)
{
	for (size_t i = 0; i < ARRAY_SIZE(slow_paths); i++) {
		if (domains->waits[i] &&
		    object_misses(&domains->waits[i]->object)) {
			recording_add_note(
				rec,
				"The kernel withheld some waits for a spinlock from the probe; any that were for a domain's lock are shown as searching.");
			break;
		}
	}
	if (!domains->waits_measured)
		recording_add_note(
			rec,
			"The wait for IOVA locks was not measured: %s; %s.",
			domains->why_no_waits.cause,
			domains->why_no_waits.remedy);
}

void domains_read(const struct probe *iova, const struct bpf_map *map,
		  struct recording *rec)
{
	const struct domains *domains = iova->session->domains;
	struct domain_stats stats;
	struct domain_key key;
	int fd = bpf_map__fd(map);

	for (void *last = NULL; !bpf_map_get_next_key(fd, last, &key) &&
				!bpf_map_lookup_elem(fd, &key, &stats);
	     last = &key) {
		const struct series *allocs =
			iova->series[IOVA_TALLY(key.slot, TALLY_ALLOC_OK)];

		*APPEND(rec->details.domains, rec->details.nr_domains) =
			(struct iova_domain_report){
				.key = allocs->key,
				.number = session_number_address(iova->session,
								 key.address),
				.device = device_of(domains, key.address),
				.wait_measured = domains->waits_measured,
				.stats = stats,
			};
		add_notes(domains, rec);
	}
}
