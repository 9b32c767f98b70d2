// SPDX-License-Identifier: GPL-2.0-only
#include "trace/probe/maple_events.h"
#include "trace/probe/stores.h"
#include "trace/probe/tracepoints.h"

#include "classic.skel.h"
#include "tracepoint.skel.h"

bool tracepoints_time_stores(const struct session *session)
{
	return session->config.timing && !session->config.windows &&
	       !session->capturing;
}

/* The two skeletons are of different types, but have these members in common. */
#define TAKE_COMMON_PARTS(probe, skel, programs)                           \
	do {                                                               \
		(probe)->object.cgroup_map = (skel)->maps.cgroup;          \
		(probe)->object.other_array = per_cpu_array(               \
			&(probe)->object, (skel)->maps.open_paths, 1);     \
		if ((probe)->session->config.windows) {                    \
			(programs)->on_write = (skel)->progs.window_write; \
			(programs)->on_op = (skel)->progs.window_op;       \
		} else if (tracepoints_time_stores((probe)->session)) {    \
			(programs)->on_write = (skel)->progs.time_write;   \
			(programs)->on_op = (skel)->progs.time_op;         \
		} else {                                                   \
			(programs)->on_write = (skel)->progs.count_write;  \
			(programs)->on_op = (skel)->progs.count_op;        \
		}                                                          \
	} while (0)

int tracepoints_open(struct probe *probe, bool classic, unsigned int nr_tallies,
		     struct tracepoint_programs *programs, struct error *err)
{
	*programs = (struct tracepoint_programs){ .classic = classic };
	if (classic) {
		struct classic_bpf *skel =
			PROBE_OPEN(probe, classic, nr_tallies, err);

		if (!skel)
			return -1;
		TAKE_COMMON_PARTS(probe, skel, programs);
	} else {
		struct tracepoint_bpf *skel =
			PROBE_OPEN(probe, tracepoint, nr_tallies, err);

		if (!skel)
			return -1;
		TAKE_COMMON_PARTS(probe, skel, programs);
		programs->calibration_begin = skel->progs.calibration_begin;
		programs->calibration_end = skel->progs.calibration_end;
	}
	return 0;
}

static int attach_one(struct probe *probe, bool classic,
		      struct bpf_program *program, const char *event)
{
	return object_keep(&probe->object,
			   classic ? maple_event_attach(program, event) :
				     bpf_program__attach(program));
}

int tracepoints_attach(struct probe *probe,
		       const struct tracepoint_programs *programs)
{
	if (attach_one(probe, programs->classic, programs->on_write,
		       "ma_write"))
		return -1;
	return attach_one(probe, programs->classic, programs->on_op, "ma_op");
}

int tracepoints_exercise_with(struct probe *probe, struct bpf_program *program)
{
	size_t links = probe->object.nr_links;

	if (object_attach(&probe->object, program))
		return -1;
	stores_exercise();
	object_detach_since(&probe->object, links);
	return 0;
}

static int run_raw_programs(struct probe *probe,
			    const struct tracepoint_bpf *skel)
{
	bool timing = tracepoints_time_stores(probe->session);

	program_enable(skel->progs.check_preemption);
	if (timing) {
		program_enable(skel->progs.calibration_begin);
		program_enable(skel->progs.calibration_end);
		program_enable(skel->progs.prelude_end);
	}
	if (object_load(&probe->object))
		return -1;
	/* The prelude first, while each tracepoint has one program, as in a recording. */
	if (timing &&
	    (object_attach(&probe->object, skel->progs.calibration_begin) ||
	     tracepoints_exercise_with(probe, skel->progs.prelude_end) ||
	     tracepoints_exercise_with(probe, skel->progs.calibration_end)))
		return -1;
	return tracepoints_exercise_with(probe, skel->progs.check_preemption);
}

struct raw_check tracepoints_check_raw(struct session *session)
{
	struct probe probe = { .session = session };
	struct raw_check check = {};
	struct error ignored;
	struct tracepoint_bpf *skel =
		PROBE_OPEN(&probe, tracepoint, TALLY_PRELUDE + 1, &ignored);

	if (skel && !run_raw_programs(&probe, skel))
		check = (struct raw_check){
			.preemptible =
				!session->shared->raw_programs_are_atomic,
			.cost = probe_measured_cost(&probe, TALLY_CALIBRATION),
			.prelude = probe_measured_cost(&probe, TALLY_PRELUDE),
		};
	object_close(&probe.object);
	return check;
}
