// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trace/probe/calls.h"
#include "trace/probe/domain_maps.h"
#include "trace/probe/lock_waits.h"

#include "contention.skel.h"

#define FLUSH_TIMER "fq_flush_timeout"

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

struct lock_waits {
	struct probe_plan plans[ARRAY_SIZE(slow_paths)], timer_plan;
	/* NULL where not attached. */
	struct probe *probes[ARRAY_SIZE(slow_paths)], *timer;
	bool measured;
	struct error why_not;
};

/* It has no series, but adds each wait to the IOVA call or the timer's run around it. */
static int wait_open(struct probe *probe, struct error *err)
{
	struct contention_bpf *skel = CALLS_OPEN(probe, contention, 1, err);
	const char *function = probe->plan->function;

	if (!skel)
		return -1;
	calls_add_site(probe,
		       strcmp(function, FLUSH_TIMER) ? PROGRAMS_OF(skel, wait) :
						       PROGRAMS_OF(skel, timer),
		       function);
	return domain_maps_share(&probe->object, err);
}

#define WAIT_STEPS                                                  \
	.probe_size = sizeof(struct call_probe), .open = wait_open, \
	.close = calls_close

static const struct source wait_fentry_source = { CALL_STEPS(SOURCE_FENTRY),
						  WAIT_STEPS };
static const struct source wait_kprobe_source = { CALL_STEPS(SOURCE_KPROBE),
						  WAIT_STEPS };

struct lock_waits *lock_waits_attach(const struct probe *iova, bool by_kprobe)
{
	struct lock_waits *waits = xcalloc(1, sizeof(*waits));
	bool sleeping = iova->session->kernel.sleeping_spinlocks;
	const struct source *source = by_kprobe ? &wait_kprobe_source :
						  &wait_fentry_source;
	struct error ignored;

	for (size_t i = 0; i < ARRAY_SIZE(slow_paths); i++) {
		const struct slow_path *path = &slow_paths[i];
		/* A lock that sleeps has a spinning one inside it, at its start. */
		bool essential = path->role == (sleeping ? SLEEPS : SPINS);

		if (!sleeping && (path->role == SLEEPS || path->role == WAKES))
			continue;
		if (essential && waits->measured)
			continue;
		waits->plans[i] = *iova->plan;
		waits->plans[i].function = path->function;
		waits->probes[i] =
			probe_create(source, &waits->plans[i], iova->session,
				     essential ? &waits->why_not : &ignored);
		if (essential && waits->probes[i])
			waits->measured = true;
	}
	waits->timer_plan = *iova->plan;
	waits->timer_plan.function = FLUSH_TIMER;
	/* Only the running kernel's domains have flush queues. */
	if (waits->measured && !is_carried(iova->engine))
		waits->timer = probe_create(source, &waits->timer_plan,
					    iova->session, &ignored);
	return waits;
}

void lock_waits_close(struct lock_waits *waits)
{
	for (size_t i = 0; i < ARRAY_SIZE(slow_paths); i++)
		probe_destroy(waits->probes[i]);
	probe_destroy(waits->timer);
	free(waits);
}

bool lock_waits_are_measured(const struct lock_waits *waits)
{
	return waits->measured;
}

void lock_waits_add_notes(const struct lock_waits *waits, struct recording *rec)
{
	for (size_t i = 0; i < ARRAY_SIZE(slow_paths); i++) {
		const struct probe *probe = waits->probes[i];

		if (probe && object_misses(&probe->object))
			recording_add_note(
				rec,
				"The kernel withheld some waits for a spinlock from the probe; any that were for a domain's lock are shown as searching.");
		if (probe && probe->session->shared->queue_locks_lost)
			recording_add_note(
				rec,
				"There were too many flush queues to follow, so some waits for their locks may be missing.");
	}
	if (!waits->measured)
		recording_add_note(
			rec,
			"The wait for IOVA locks was not measured: %s; %s.",
			waits->why_not.cause, waits->why_not.remedy);
}
