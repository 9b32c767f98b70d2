// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "kmod/hook_keys.h"
#include "trace/probe/hooks.h"

void hooks_use(struct probe *probe, struct bpf_program *begin,
	       struct bpf_program *end, const char *kind)
{
	struct call_probe *self = (struct call_probe *)probe;

	self->hooks.begin = begin;
	self->hooks.end = end;
	self->hooks.kind = kind;
}

int hooks_load(struct probe *probe, struct error *err)
{
	struct call_probe *self = (struct call_probe *)probe;

	program_enable(self->hooks.begin);
	program_enable(self->hooks.end);
	if (object_load(&probe->object))
		return fail(
			err, SEE_DEBUG,
			"the kernel refuses the programs for an engine's hooks (%s)",
			strerror(errno));
	return 0;
}

static int attach_hook(struct call_probe *self, struct bpf_program *program,
		       const char *end)
{
	const char *name = phrase("%s__%s_%s", self->probe.engine->name,
				  self->hooks.kind, end);

	return object_keep(&self->probe.object,
			   bpf_program__attach_raw_tracepoint(program, name));
}

/* An engine's IOVA probe comes after that of its stores, so a call's cost ends up as its own. */
static void calibrate(struct probe *probe, uint64_t bare_ns)
{
	struct calibration *cost = probe_calibration(probe);
	uint64_t probed_ns = probe_time_job(probe, MS_HOOK_JOB);

	if (!cost->done)
		probe_keep_calibration(probe);
	cost->added_ns = probed_ns - MIN(probed_ns, bare_ns);
	probe->session->shared->call_cost_ns[BY_HOOK] = cost->added_ns;
}

int hooks_attach(struct probe *probe, struct error *err)
{
	struct call_probe *self = (struct call_probe *)probe;
	uint64_t bare = probe_time_job(probe, MS_HOOK_JOB);
	int result;

	/* Otherwise the engine's real calls would go to the calibration's tally too. */
	session_rehearse(probe->session, true);
	/* The engine calls neither hook until the second has a program. */
	result = attach_hook(self, self->hooks.begin, "begin") ||
		 attach_hook(self, self->hooks.end, "end");
	if (result) {
		fail(err, "build the engine with this maplescope",
		     "cannot attach to the hooks of engine %s (%s)",
		     probe->engine->name, strerror(errno));
	} else {
		calibrate(probe, bare);
	}
	session_rehearse(probe->session, false);
	return -result;
}
