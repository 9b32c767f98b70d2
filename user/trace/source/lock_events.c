// SPDX-License-Identifier: GPL-2.0-only
/* Waits for mmap_lock, by its tracepoints. */

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf/vma_ops.h"
#include "trace/probe/probe.h"

#include "lock_events.skel.h"

#define CALIBRATION_BATCHES 15
#define CALIBRATION_BATCH 16

struct lock_probe {
	struct probe probe;
	struct bpf_program *on_start, *on_acquired;
	uint64_t bare_ns; /* of take_free_lock() */
};

static struct series *series_of(const struct probe_plan *plan,
				struct recording *rec, enum lock_mode mode)
{
	const struct op_path *path = &plan->op->paths[mode];

	return engine_series(rec, plan->engine, plan->op,
			     plan->op->trees[0].name, path->name,
			     path->function);
}

static void list_series(const struct probe_plan *plan,
			const struct session *session, struct recording *rec)
{
	for (int mode = 0; mode < NR_LOCK_MODES; mode++)
		series_of(plan, rec, mode);
}

static int lock_open(struct probe *probe, struct error *err)
{
	struct lock_probe *self = (struct lock_probe *)probe;
	struct lock_events_bpf *skel = PROBE_OPEN(
		probe, lock_events, FUNCTION_TALLY(NR_LOCK_MODES), err);

	if (!skel)
		return -1;
	probe->object.cgroup_map = skel->maps.cgroup;
	self->on_start = skel->progs.on_start;
	self->on_acquired = skel->progs.on_acquired;
	return 0;
}

static int refused(struct error *err)
{
	return fail(
		err, "use a kernel with CONFIG_BPF_EVENTS; " SEE_DEBUG,
		"the kernel refuses programs on mmap_lock's tracepoints (%s)",
		strerror(errno));
}

static int lock_load(struct probe *probe, struct error *err)
{
	struct lock_probe *self = (struct lock_probe *)probe;

	program_enable(self->on_start);
	program_enable(self->on_acquired);
	return object_load(&probe->object) ? refused(err) : 0;
}

/* Asking where the heap ends takes the lock for writing, and does little else. */
static void take_free_lock(void)
{
	syscall(SYS_brk, 0);
}

/* The fastest batch, which no interrupt has lengthened. */
static uint64_t time_free_lock(void)
{
	uint64_t best = UINT64_MAX;

	for (int batch = 0; batch < CALIBRATION_BATCHES; batch++) {
		uint64_t ns = now_ns();

		for (int i = 0; i < CALIBRATION_BATCH; i++)
			take_free_lock();
		ns = now_ns() - ns;
		best = MIN(best, ns);
	}
	return best / CALIBRATION_BATCH;
}

static int lock_calibrate(struct probe *probe, struct error *err)
{
	((struct lock_probe *)probe)->bare_ns = time_free_lock();
	return 0;
}

/* The end first, so that no wait is started and never ended. */
static int lock_attach(struct probe *probe, struct error *err)
{
	struct lock_probe *self = (struct lock_probe *)probe;

	if (object_attach(&probe->object, self->on_acquired) ||
	    object_attach(&probe->object, self->on_start))
		return refused(err);
	return 0;
}

/* The probe's cost is what it reads for a lock that nobody holds. */
static int lock_calibrate_attached(struct probe *probe, struct error *err)
{
	uint64_t bare_ns = ((struct lock_probe *)probe)->bare_ns, probed_ns;
	struct calibration *cost = probe_calibration(probe);

	session_rehearse(probe->session, true);
	probed_ns = time_free_lock();
	session_rehearse(probe->session, false);
	*cost = probe_measured_cost(probe, FUNCTION_TALLY(LOCK_WRITE));
	cost->added_ns = probed_ns - MIN(probed_ns, bare_ns);
	probe->session->shared->lock_cost_ns = cost->added_ns;
	return 0;
}

static void lock_read(struct probe *probe, struct recording *rec)
{
	for (int mode = 0; mode < NR_LOCK_MODES; mode++)
		probe_fill(probe, FUNCTION_TALLY(mode),
			   series_of(probe->plan, rec, mode));
}

static void lock_finish(struct probe *probe, struct recording *rec)
{
	if (add_recursion_misses(rec, object_misses(&probe->object)))
		probe_mark_partial(
			probe, rec,
			"the kernel withheld some of the lock's events, so waits are missing, and two may read as one long one",
			"boot with preempt=voluntary, so that no task is preempted in the probe");
	if (!probe->session->config.timing)
		return;
	probe_add_unmatched(rec, probe_untimed(probe, rec));
	probe_mark_unmatched(probe, rec, "have fewer tasks waiting at once");
}

const struct source lock_events_source = {
	.name = SOURCE_LOCK_EVENTS,
	.gives = "counts and times every wait",
	.probe_size = sizeof(struct lock_probe),
	.list_series = list_series,
	.open = lock_open,
	.load = lock_load,
	.calibrate = lock_calibrate,
	.attach = lock_attach,
	.calibrate_attached = lock_calibrate_attached,
	.read = lock_read,
	.finish = lock_finish,
};
