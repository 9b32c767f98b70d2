// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trace/calls.h"

#define CALIBRATION_BATCHES 15
#define CALIBRATION_BATCH 64

#define for_each_site(self, each)                    \
	for (struct call_site *each = (self)->sites; \
	     (each) < (self)->sites + (self)->nr_sites; (each)++)

/*
 * A traceable function of a handful of instructions, that we can call at will
 * and that little else does.
 */
static const struct call_site idle_site = {
	.programs = "idle", .function = "__x64_sys_sched_get_priority_min"
};

static void call_idle(void)
{
	syscall(SYS_sched_get_priority_min, 0);
}

static bool by_kprobe(const struct probe *probe)
{
	return probe->ops->source == BY_KPROBE;
}

static enum kprobe_kind kind_of(const struct probe *probe)
{
	return probe->object.session->kprobe_kind;
}

static struct bpf_program *
program_for(struct probe *probe, const struct call_site *site, bool at_return)
{
	static const char *const kinds[2][2] = { { "fentry", "fexit" },
						 { "kprobe", "kretprobe" } };
	char name[64];

	snprintf(name, sizeof(name), "%s_%.*s",
		 kinds[by_kprobe(probe)][at_return],
		 (int)sizeof(site->programs), site->programs);
	return object_use(&probe->object, name);
}

static int aim(struct probe *probe, const struct call_site *site)
{
	for (int at_return = 0; at_return < 2; at_return++) {
		struct bpf_program *program =
			program_for(probe, site, at_return);

		if (by_kprobe(probe)) {
			kprobe_prepare(kind_of(probe), program, at_return);
		} else if (bpf_program__set_attach_target(program, 0,
							  site->function)) {
			bpf_program__set_autoload(program, false);
			return -1;
		}
	}
	return 0;
}

/* Returns the link of the return, or NULL. */
static struct bpf_link *attach_site(struct probe *probe,
				    const struct call_site *site)
{
	struct bpf_program *entry = program_for(probe, site, false),
			   *leave = program_for(probe, site, true);
	struct bpf_link *link =
		by_kprobe(probe) ? kprobe_attach_entry(kind_of(probe), entry,
						       site->function) :
				   bpf_program__attach_trace(entry);

	if (object_keep(&probe->object, link))
		return NULL;
	link = by_kprobe(probe) ? kprobe_attach_return(kind_of(probe), leave,
						       site->function, link) :
				  bpf_program__attach_trace(leave);
	return object_keep(&probe->object, link) ? NULL : link;
}

/* The fastest batch, which no interrupt has lengthened. */
static uint64_t time_idle_call(void)
{
	uint64_t best = UINT64_MAX;

	for (int batch = 0; batch < CALIBRATION_BATCHES; batch++) {
		uint64_t ns = now_ns();

		for (int i = 0; i < CALIBRATION_BATCH; i++)
			call_idle();
		ns = now_ns() - ns;
		best = ns < best ? ns : best;
	}
	return best / CALIBRATION_BATCH;
}

static void calibrate(struct probe *probe)
{
	uint64_t bare = time_idle_call(), probed = 0;
	size_t links = probe->object.nr_links;

	if (attach_site(probe, &idle_site))
		probed = time_idle_call();
	object_detach_since(&probe->object, links);
	if (!probe_calibration(probe)->done)
		probe_calibrate(probe);
	if (probed > bare)
		probe->object.session->shared->call_cost_ns[by_kprobe(probe)] =
			probed - bare;
}

static int refused(const struct probe *probe, const char *function,
		   struct error *err)
{
	return fail(
		err,
		by_kprobe(probe) ?
			"use a kernel with CONFIG_KPROBE_EVENTS" :
			"use a kernel that allows it, with CONFIG_FUNCTION_TRACER and BTF, or try one with 'maplescope vm'",
		"the kernel refuses %s on %s (%s)",
		name_of_source[probe->ops->source], function, strerror(errno));
}

/* 0 for none. sysfs does not use an inode number again. */
static uint64_t current_load(const struct probe *probe)
{
	struct stat status;
	char path[96];

	snprintf(path, sizeof(path), "/sys/module/maplescope_%s",
		 probe->engine->name);
	return stat(path, &status) ? 0 : status.st_ino;
}

int calls_attach(struct call_probe *self, struct error *err)
{
	struct probe *probe = &self->probe;
	/*
	 * Here each link adds to the cost of all, so that is measured afresh, with
	 * the idle site standing in for the last.
	 */
	bool cost_grows = by_kprobe(probe) &&
			  kind_of(probe) == KPROBE_MULTI_RETURN;
	const struct call_site *calibrate_before =
		&self->sites[cost_grows ? self->nr_sites - 1 : 0];
	/* Kprobes need it even to pair an entry with its return. */
	bool calibrating =
		(probe->object.session->config.timing || by_kprobe(probe)) &&
		(cost_grows || !probe_calibration(probe)->done) &&
		!aim(probe, &idle_site);

	if (by_kprobe(probe) && !kprobes_exist(kind_of(probe)))
		return fail(err, "use a kernel with CONFIG_KPROBE_EVENTS",
			    "the kernel has no kprobes");
	for_each_site(self, site)
		if (aim(probe, site))
			return refused(probe, site->function, err);
	if (object_load(&probe->object))
		return refused(probe, self->sites->function, err);
	probe->engine_load = current_load(probe);
	for_each_site(self, site) {
		if (calibrating && site == calibrate_before)
			calibrate(probe);
		site->return_link = attach_site(probe, site);
		if (!site->return_link)
			return refused(probe, site->function, err);
	}
	return 0;
}

static uint64_t missed_so_far(struct probe *probe, const struct call_site *site)
{
	return program_misses(program_for(probe, site, true)) +
	       (by_kprobe(probe) ?
			kprobe_missed(kind_of(probe), site->return_link) :
			0);
}

void calls_start(struct probe *probe)
{
	for_each_site((struct call_probe *)probe, site)
		site->missed_at_start = missed_so_far(probe, site);
}

void calls_read_missed(struct call_probe *self)
{
	if (self->stopped)
		return;
	for_each_site(self, site) {
		uint64_t before = site->missed;

		site->missed = missed_so_far(&self->probe, site) -
			       site->missed_at_start;
		self->probe.object.session->returns_withheld +=
			site->missed - before;
	}
}

/* The links, which know what they missed, are about to go. */
void calls_stop(struct probe *probe)
{
	calls_read_missed((struct call_probe *)probe);
	((struct call_probe *)probe)->stopped = true;
}

const char *calls_remedy(const struct probe *probe)
{
	if (!by_kprobe(probe))
		return "--probe kprobe is not skipped while a task is preempted";
	if (kind_of(probe) != KPROBE_MULTI && !object_misses(&probe->object))
		return "to follow thousands of preempted tasks, run it as root on 6.12 or later with CONFIG_FPROBE";
	return "--probe fentry misses fewer of the calls that interrupts make";
}

void calls_finish(struct probe *probe, struct recording *rec)
{
	uint64_t withheld = 0, untimed = 0;

	for_each_site((struct call_probe *)probe, site)
		withheld += site->missed;
	recording_add_loss(
		rec, "withheld_calls",
		"calls counted but neither timed nor seen to end, because the kernel withheld their return from the probe",
		withheld);
	/* Unlike fentry and kprobe.multi, a perf kprobe does not hold its module. */
	if (probe->engine_load != current_load(probe))
		probe_undercounts(
			probe, rec,
			"the engine was unloaded during the recording",
			"keep it loaded, as --probe fentry does");
	if (!probe->object.session->config.timing)
		return;
	recording_for_each_series(rec, series)
		if (probe_owns(probe, series))
			untimed += series->count - series->hist.timed;
	probe_add_unmatched(rec, untimed - MIN(untimed, withheld));
	probe_mark_unmatched(probe, rec, calls_remedy(probe));
	if (!by_kprobe(probe) && withheld && untimed > withheld)
		recording_add_note(
			rec,
			"Where fentry missed one call's return and the next one's entry, the two read as a single long call; check the slowest with --probe kprobe.");
}
