// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include <bpf/bpf.h>

#include "trace/capture/programs.h"
#include "trace/probe/tracepoints.h"
#include "trace/source/breakpoint.h"

#include "capture.skel.h"

/* For 1.6 million records: at full speed, about half a second's. */
#define RING_SIZE (64 << 20)
#define NR_SPARES 3

static bool uses(const struct capture_programs *programs,
		 const struct source *source)
{
	return programs->probe && programs->probe->source == source;
}

/* Raw programs became preemptible in 7.0, the last to have the big node. */
static bool needs_spares(struct session *session)
{
	return !session->kernel.big_node ||
	       tracepoints_check_raw(session).preemptible;
}

/* A tracepoint runs its programs in the order of attaching, which is that of the file. */
static void enable_with_spares(const struct capture_programs *programs,
			       struct bpf_program *program)
{
	int spares = programs->has_spares ? NR_SPARES : 0;

	for (int i = 0; i <= spares; i++) {
		program_enable(program);
		program =
			bpf_object__next_program(programs->object.bpf, program);
	}
}

static void choose_programs(const struct capture_programs *programs,
			    const struct capture_bpf *skel)
{
	const struct session *session = programs->object.session;

	if (session->control.fd >= 0)
		program_enable(skel->progs.on_job_tree);
	if (!programs->probe)
		return;
	enable_with_spares(programs, skel->progs.exit_first);
	if (uses(programs, &module_source)) {
		program_enable(skel->progs.on_module_store);
	} else if (uses(programs, &breakpoint_source)) {
		program_enable(skel->progs.on_breakpoint);
	} else {
		enable_with_spares(programs, skel->progs.write_first);
		enable_with_spares(programs, skel->progs.op_first);
		/* Before 6.12 every store to an address space has an event. */
		if (!session->kernel.store_type)
			return;
		enable_with_spares(programs, skel->progs.lock_first);
	}
	enable_with_spares(programs, skel->progs.unlock_first);
}

static int refused(struct session *session, struct error *err)
{
	fail(err, "record without --capture; " SEE_DEBUG,
	     "the kernel refuses the programs that make a capture (%s)",
	     strerror(errno));
	blame_shortage(session, "capturing", err);
	return -1;
}

static int attach_to_breakpoints(struct capture_programs *programs,
				 const struct capture_bpf *skel,
				 struct error *err)
{
	const int first = 0, next = breakpoints_entry_program(programs->probe);

	if (bpf_map_update_elem(bpf_map__fd(skel->maps.next_program), &first,
				&next, BPF_ANY))
		return refused(programs->object.session, err);
	return breakpoints_divert(programs->probe,
				  bpf_program__fd(skel->progs.on_breakpoint),
				  err);
}

static int attach_one(struct capture_programs *programs,
		      struct bpf_program *program, struct error *err)
{
	const struct capture_bpf *skel = programs->object.skeleton;

	if (program == skel->progs.on_breakpoint)
		return attach_to_breakpoints(programs, skel, err);
	if (!object_attach(&programs->object, program))
		return 0;
	if (program != skel->progs.on_job_tree || errno != ENOENT)
		return refused(programs->object.session, err);
	notice("warning: this maplescope.ko is too old to let 'bench tree-*' be captured; build it and its engines again");
	return 0;
}

int capture_programs_attach(struct capture_programs *programs,
			    struct session *session, struct probe *probe,
			    struct error *err)
{
	struct object *object = &programs->object;
	struct capture_bpf *skel = OBJECT_OPEN(object, capture, session, err);
	struct bpf_program *program;

	if (!skel)
		return -1;
	programs->probe = probe;
	programs->has_spares = needs_spares(session);
	object->cgroup_map = skel->maps.cgroup;
	bpf_map__set_max_entries(skel->maps.ring, RING_SIZE);
	choose_programs(programs, skel);
	if (object_load(object))
		return refused(session, err);
	programs->state = map_into_memory(skel->maps.data_capture);
	if (!programs->state)
		return refused(session, err);
	*programs->state = (struct capture_state){
		.ring_size = RING_SIZE,
		.has_spares = programs->has_spares,
		.sees_all = !uses(programs, &tracepoint_source),
	};
	programs->ring_fd = bpf_map__fd(skel->maps.ring);
	bpf_object__for_each_program(program, object->bpf)
		if (bpf_program__autoload(program) &&
		    attach_one(programs, program, err))
			return -1;
	return 0;
}

void capture_programs_close(struct capture_programs *programs)
{
	const struct capture_bpf *skel = programs->object.skeleton;

	if (programs->state)
		unmap_from_memory(skel->maps.data_capture, programs->state);
	object_close(&programs->object);
}

static uint64_t skipped_by_source(const struct capture_programs *programs)
{
	uint64_t missed = 0;

	if (uses(programs, &breakpoint_source))
		return breakpoints_dropped(programs->probe);
	if (uses(programs, &module_source))
		ioctl(programs->object.session->control.fd, MS_GET_MISSED,
		      &missed);
	return missed;
}

int64_t capture_programs_skipped(const struct capture_programs *programs)
{
	const struct capture_bpf *skel = programs->object.skeleton;
	const struct bpf_program *const firsts[] = {
		skel->progs.write_first,  skel->progs.op_first,
		skel->progs.exit_first,	  skel->progs.lock_first,
		skel->progs.unlock_first, skel->progs.on_module_store,
		skel->progs.on_job_tree,
	};
	uint64_t skipped = skipped_by_source(programs);

	for (size_t i = 0; i < ARRAY_SIZE(firsts); i++)
		skipped += program_misses(firsts[i]);
	return (int64_t)(skipped - __atomic_load_n(&programs->state->rescued,
						   __ATOMIC_SEQ_CST));
}
