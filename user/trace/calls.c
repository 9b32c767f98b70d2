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

/*
 * A traceable function of a handful of instructions, that we can call at will
 * and that little else does.
 */
static const struct call_site idle_site = {
	"idle", "__x64_sys_sched_get_priority_min"
};

static void call_idle(void)
{
	syscall(SYS_sched_get_priority_min, 0);
}

static bool by_kprobe(const struct probe *probe)
{
	return probe->ops->source == SOURCE_KPROBE;
}

static struct bpf_program *
program_for(struct probe *probe, const struct call_site *site, bool at_return)
{
	static const char *const kinds[2][2] = { { "fentry", "fexit" },
						 { "kprobe", "kretprobe" } };
	char name[64];

	snprintf(name, sizeof(name), "%s_%s",
		 kinds[by_kprobe(probe)][at_return], site->programs);
	return object_use(&probe->object, name);
}

static int aim(struct probe *probe, const struct call_site *site)
{
	for (int at_return = 0; at_return < 2; at_return++) {
		struct bpf_program *program =
			program_for(probe, site, at_return);

		if (!by_kprobe(probe) && bpf_program__set_attach_target(
						 program, 0, site->function)) {
			bpf_program__set_autoload(program, false);
			return -1;
		}
	}
	return 0;
}

/* The return first, so that no frame is opened that nothing will close. */
static int attach_site(struct probe *probe, const struct call_site *site)
{
	for (int at_return = 1; at_return >= 0; at_return--) {
		struct bpf_program *program =
			program_for(probe, site, at_return);

		if (object_keep(&probe->object,
				by_kprobe(probe) ?
					bpf_program__attach_kprobe(
						program, at_return,
						site->function) :
					bpf_program__attach_trace(program)))
			return -1;
	}
	return 0;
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

	if (!attach_site(probe, &idle_site))
		probed = time_idle_call();
	object_detach(&probe->object);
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
		source_names[probe->ops->source], function, strerror(errno));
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

int calls_attach(struct probe *probe, const struct call_site *sites,
		 size_t count, struct error *err)
{
	bool calibrating = probe->object.session->config.timing &&
			   !probe_calibration(probe)->done &&
			   !aim(probe, &idle_site);

	if (by_kprobe(probe) &&
	    access("/sys/bus/event_source/devices/kprobe", F_OK))
		return fail(err, "use a kernel with CONFIG_KPROBE_EVENTS",
			    "the kernel has no kprobes");
	for (size_t i = 0; i < count; i++)
		if (aim(probe, &sites[i]))
			return refused(probe, sites[i].function, err);
	if (object_load(&probe->object))
		return refused(probe, sites->function, err);
	probe->engine_load = current_load(probe);
	if (calibrating)
		calibrate(probe);
	for (size_t i = 0; i < count; i++)
		if (attach_site(probe, &sites[i]))
			return refused(probe, sites[i].function, err);
	return 0;
}

void calls_finish(struct probe *probe, struct recording *rec)
{
	recording_for_each_series(rec, series)
		if (probe_owns(probe, series) &&
		    probe->object.session->config.timing)
			probe_add_unmatched(rec,
					    series->count - series->hist.timed);
	/* Unlike fentry, a kprobe does not hold its module. */
	if (probe->engine_load != current_load(probe))
		probe_undercounts(
			probe, rec,
			"the engine was unloaded during the recording",
			"keep it loaded, as --probe fentry does");
}
