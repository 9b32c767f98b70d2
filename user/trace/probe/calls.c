// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trace/arch/arch.h"
#include "trace/probe/attach_point.h"
#include "trace/probe/calls.h"

#define CALIBRATION_BATCHES 15
#define CALIBRATION_BATCH 64

#define for_each_site(self, each) \
	for_each_in(each, (self)->sites, (self)->nr_sites)

/*
 * Calibration probes a system call that is a handful of instructions, that we can
 * make at will, and that little else makes.
 */
#define EMPTY_SYSCALL "sched_get_priority_min"

static void make_empty_syscall(void)
{
	syscall(SYS_sched_get_priority_min, 0);
}

enum call_method calls_method(const struct probe *probe)
{
	if (!strcmp(probe->source->name, SOURCE_HOOK))
		return BY_HOOK;
	return strcmp(probe->source->name, SOURCE_KPROBE) ? BY_FENTRY :
							    BY_KPROBE;
}

bool calls_by_kprobe(const struct probe *probe)
{
	return calls_method(probe) == BY_KPROBE;
}

static enum kprobe_kind kind_of(const struct probe *probe)
{
	return probe->session->kprobe_kind;
}

static struct call_site site_of(const struct probe *probe,
				struct call_programs programs,
				const char *function)
{
	if (calls_by_kprobe(probe))
		return (struct call_site){ xstrdup(function),
					   .at_entry = programs.kprobe,
					   .at_return = programs.kretprobe };
	return (struct call_site){ xstrdup(function),
				   .at_entry = programs.fentry,
				   .at_return = programs.fexit };
}

void calls_set_calibration(struct probe *probe, struct call_programs programs)
{
	((struct call_probe *)probe)->calibration_site =
		site_of(probe, programs,
			phrase("%s" EMPTY_SYSCALL, arch.syscall_prefix));
}

void calls_add_site(struct probe *probe, struct call_programs programs,
		    const char *function)
{
	struct call_probe *self = (struct call_probe *)probe;

	*APPEND(self->sites, self->nr_sites) =
		site_of(probe, programs, function);
}

static struct bpf_program *entry_program(const struct probe *probe,
					 struct entry_programs programs)
{
	return calls_by_kprobe(probe) ? programs.kprobe : programs.fentry;
}

void calls_add_span(struct probe *probe, struct entry_programs at_start,
		    const char *function, struct entry_programs at_end,
		    const char *end_function)
{
	struct call_probe *self = (struct call_probe *)probe;

	*APPEND(self->sites, self->nr_sites) = (struct call_site){
		.function = xstrdup(function),
		.end_function = xstrdup(end_function),
		.at_entry = entry_program(probe, at_start),
		.at_return = entry_program(probe, at_end),
	};
}

void calls_add_mark(struct probe *probe, struct entry_programs programs,
		    const char *function)
{
	struct call_probe *self = (struct call_probe *)probe;

	*APPEND(self->sites, self->nr_sites) = (struct call_site){
		.function = xstrdup(function),
		.at_entry = entry_program(probe, programs),
	};
}

void calls_close(struct probe *probe)
{
	struct call_probe *self = (struct call_probe *)probe;

	for_each_site(self, site) {
		free(site->function);
		free(site->end_function);
	}
	free(self->sites);
	free(self->calibration_site.function);
}

/* Has the program loaded. An fentry program is loaded for one function. */
static int enable_program(struct probe *probe, struct bpf_program *program,
			  const char *function, bool at_return)
{
	if (calls_by_kprobe(probe))
		kprobe_prepare(kind_of(probe), program, at_return);
	else if (attach_point_set(&probe->object, program, function))
		return -1;
	program_enable(program);
	return 0;
}

static int enable_site(struct probe *probe, const struct call_site *site)
{
	if (enable_program(probe, site->at_entry, site->function, false))
		return -1;
	if (!site->at_return)
		return 0;
	return enable_program(probe, site->at_return,
			      site->end_function ?: site->function,
			      !site->end_function);
}

static struct bpf_link *attach_entry(const struct probe *probe,
				     struct bpf_program *program,
				     const char *function)
{
	if (calls_by_kprobe(probe))
		return kprobe_attach_entry(kind_of(probe), program, function);
	return bpf_program__attach_trace(program);
}

static struct bpf_link *attach_end(const struct probe *probe,
				   const struct call_site *site,
				   const struct bpf_link *entry)
{
	if (site->end_function)
		return attach_entry(probe, site->at_return, site->end_function);
	if (calls_by_kprobe(probe))
		return kprobe_attach_return(kind_of(probe), site->at_return,
					    site->function, entry);
	return bpf_program__attach_trace(site->at_return);
}

static int attach_site(struct probe *probe, struct call_site *site)
{
	struct bpf_link *entry =
		attach_entry(probe, site->at_entry, site->function);

	if (object_keep(&probe->object, entry))
		return -1;
	site->attached = true;
	if (!site->at_return)
		return 0;
	site->return_link = attach_end(probe, site, entry);
	return object_keep(&probe->object, site->return_link);
}

/* The fastest batch, which no interrupt has lengthened. */
static uint64_t time_empty_syscall(void)
{
	uint64_t best = UINT64_MAX;

	for (int batch = 0; batch < CALIBRATION_BATCHES; batch++) {
		uint64_t ns = now_ns();

		for (int i = 0; i < CALIBRATION_BATCH; i++)
			make_empty_syscall();
		ns = now_ns() - ns;
		best = MIN(best, ns);
	}
	return best / CALIBRATION_BATCH;
}

static int refused(const struct probe *probe, const char *function,
		   struct error *err)
{
	return fail(
		err,
		calls_by_kprobe(probe) ?
			SEE_DEBUG :
			"use a kernel that allows it, with CONFIG_FUNCTION_TRACER and BTF, or try one with 'maplescope vm'",
		"the kernel refuses %s on %s (%s)", probe->source->name,
		function, strerror(errno));
}

/* The inode of the engine's folder in sysfs, which no later load will have; or 0. */
static uint64_t current_load(const struct probe *probe)
{
	const char *path =
		phrase("/sys/module/maplescope_%s", probe->engine->name);
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

/* With these kprobes, each link that is attached adds to the cost of all. */
static bool cost_grows_with_links(const struct probe *probe)
{
	return calls_by_kprobe(probe) && kind_of(probe) == KPROBE_MULTI_RETURN;
}

static bool needs_calibration(const struct probe *probe)
{
	/* Kprobes need it even to pair an entry with its return. */
	if (!probe->session->config.timing && !calls_by_kprobe(probe))
		return false;
	return cost_grows_with_links(probe) || !probe_calibration(probe)->done;
}

int calls_load(struct probe *probe, struct error *err)
{
	struct call_probe *self = (struct call_probe *)probe;

	if (calls_by_kprobe(probe) && !kprobes_exist(kind_of(probe)))
		return fail(err, "use a kernel with CONFIG_KPROBE_EVENTS",
			    "the kernel has no kprobes");
	self->calibrating = needs_calibration(probe) &&
			    !enable_site(probe, &self->calibration_site);
	for_each_site(self, site)
		if (enable_site(probe, site))
			return refused(probe, site->function, err);
	if (object_load(&probe->object))
		return refused(probe, self->sites->function, err);
	self->engine_load = current_load(probe);
	return 0;
}

/* Attaches those of the first @count sites that are not yet attached. */
static int attach_sites(struct call_probe *self, size_t count,
			struct error *err)
{
	for_each_in(site, self->sites, count)
		if (!site->attached && attach_site(&self->probe, site))
			return refused(&self->probe, site->function, err);
	return 0;
}

/* A failure to measure only leaves the probe uncalibrated, which the report shows. */
int calls_calibrate(struct probe *probe, struct error *err)
{
	struct call_probe *self = (struct call_probe *)probe;
	uint64_t bare, probed = 0;
	size_t links;

	if (!self->calibrating)
		return 0;
	/* As many links as there will be: the calibration site stands in for the last. */
	if (cost_grows_with_links(probe) &&
	    attach_sites(self, self->nr_sites - 1, err))
		return -1;
	links = probe->object.nr_links;
	bare = time_empty_syscall();
	if (!attach_site(probe, &self->calibration_site))
		probed = time_empty_syscall();
	object_detach_since(&probe->object, links);
	if (!probe_calibration(probe)->done)
		probe_keep_calibration(probe);
	if (probed > bare) {
		probe_calibration(probe)->added_ns = probed - bare;
		probe->session->shared->call_cost_ns[calls_method(probe)] =
			probed - bare;
	}
	return 0;
}

int calls_attach(struct probe *probe, struct error *err)
{
	struct call_probe *self = (struct call_probe *)probe;

	return attach_sites(self, self->nr_sites, err);
}

static uint64_t withheld_so_far(struct probe *probe,
				const struct call_site *site)
{
	uint64_t withheld;

	if (!site->at_return)
		return 0;
	withheld = program_misses(site->at_return);
	if (calls_by_kprobe(probe))
		withheld += kprobe_missed(kind_of(probe), site->return_link,
					  !site->end_function);
	return withheld;
}

void calls_start(struct probe *probe)
{
	struct call_probe *self = (struct call_probe *)probe;

	for_each_site(self, site) {
		site->withheld_at_start = withheld_so_far(probe, site);
		site->withheld = 0;
	}
	self->stopped = false;
}

uint64_t calls_withheld(struct probe *probe, size_t nth)
{
	struct call_probe *self = (struct call_probe *)probe;
	struct call_site *site;
	uint64_t before;

	if (calls_method(probe) == BY_HOOK)
		return 0;
	site = &self->sites[nth];
	before = site->withheld;
	if (!self->stopped)
		site->withheld =
			withheld_so_far(probe, site) - site->withheld_at_start;
	probe->session->returns_withheld += site->withheld - before;
	return site->withheld;
}

bool calls_count_withheld(const struct probe *probe)
{
	return probe->machine_wide ||
	       probe->session->config.target == TARGET_ALL;
}

/* The links stay, and what they miss from now on is no part of the recording. */
void calls_stop(struct probe *probe)
{
	struct call_probe *self = (struct call_probe *)probe;

	for (size_t i = 0; i < self->nr_sites; i++)
		calls_withheld(probe, i);
	self->stopped = true;
}

const char *calls_remedy(const struct probe *probe)
{
	if (calls_method(probe) == BY_HOOK)
		return "have fewer tasks in the engine at once";
	if (!calls_by_kprobe(probe))
		return "--probe kprobe is not skipped while a task is preempted";
	if (kind_of(probe) != KPROBE_MULTI && !object_misses(&probe->object))
		return "to follow thousands of preempted tasks, run it as root on 6.12 or later with CONFIG_FPROBE";
	return "--probe fentry misses fewer of the calls that interrupts make";
}

/* Adds the withheld returns as a loss. Returns how many of them the series count. */
static uint64_t add_withheld(struct probe *probe, struct recording *rec)
{
	uint64_t withheld = 0;

	for_each_site((struct call_probe *)probe, site)
		withheld += site->withheld;
	if (calls_count_withheld(probe)) {
		recording_add_loss(
			rec, "withheld_calls",
			"calls counted but neither timed nor seen to end, because the kernel withheld their return from the probe",
			withheld);
		return withheld;
	}
	if (add_recursion_misses(rec, withheld))
		probe_mark_partial(
			probe, rec,
			"the kernel withheld some returns from the probe, and they may have been the target's",
			calls_remedy(probe));
	return 0;
}

void calls_finish(struct probe *probe, struct recording *rec)
{
	uint64_t withheld = add_withheld(probe, rec);
	uint64_t untimed = probe_untimed(probe, rec);

	/* Unlike the other probes, a perf kprobe does not hold its module. */
	if (calls_by_kprobe(probe) &&
	    ((struct call_probe *)probe)->engine_load != current_load(probe))
		probe_mark_partial(
			probe, rec,
			"the engine was unloaded during the recording",
			"keep it loaded, as --probe fentry does");
	if (!probe->session->config.timing)
		return;
	probe_add_unmatched(rec, untimed - MIN(untimed, withheld));
	probe_mark_unmatched(probe, rec, calls_remedy(probe));
	if (!calls_by_kprobe(probe) && withheld && untimed > withheld)
		recording_add_note(
			rec,
			"Where fentry missed one call's return and the next one's entry, the two read as a single long call; check the slowest with --probe kprobe.");
}
