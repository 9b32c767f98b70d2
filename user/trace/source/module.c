// SPDX-License-Identifier: GPL-2.0-only
/* The running kernel's stores, timed by maplescope.ko. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "trace/probe/stores.h"

#include "module.skel.h"

struct module_probe {
	struct probe probe;
	/* The module times stores for as long as this is open. */
	struct control control;
	struct bpf_program *on_store;
	/* With no probe: a store as an IOVA allocator makes it, and as a process does. */
	uint64_t bare_store_ns;
	struct store_pace bare_own_store;
	uint64_t missed_at_start;
};

static int module_open(struct probe *probe, struct error *err)
{
	struct module_probe *self = (struct module_probe *)probe;
	struct module_bpf *skel;

	if (control_open(&self->control, err) ||
	    stores_find_function(probe->session, NULL, err))
		return -1;
	/* The last tally takes the stores that come before the start. */
	skel = PROBE_OPEN(probe, module, NR_STORE_TALLIES + 1, err);
	if (!skel)
		return -1;
	probe->object.cgroup_map = skel->maps.cgroup;
	self->on_store = skel->progs.on_store;
	return 0;
}

static int refused(struct error *err)
{
	return fail(
		err, SEE_DEBUG,
		"the kernel refuses the program for the module's stores (%s)",
		strerror(errno));
}

static int module_load(struct probe *probe, struct error *err)
{
	program_enable(((struct module_probe *)probe)->on_store);
	return object_load(&probe->object) ? refused(err) : 0;
}

static int module_calibrate(struct probe *probe, struct error *err)
{
	struct module_probe *self = (struct module_probe *)probe;

	self->bare_store_ns = probe_time_store(probe);
	self->bare_own_store = stores_pace();
	return 0;
}

static int attach_program(struct module_probe *self)
{
	int fd = bpf_program__fd(self->on_store);

	if (!ioctl(self->control.fd, MS_SET_PROGRAM, &fd))
		return 0;
	/* The tracepoint serves a second recorder, and is all that an older module has. */
	if (errno == EBUSY || errno == ENOTTY)
		return object_attach(&self->probe.object, self->on_store);
	return -1;
}

static int module_attach(struct probe *probe, struct error *err)
{
	struct module_probe *self = (struct module_probe *)probe;

	if (attach_program(self))
		return refused(err);
	if (ioctl(self->control.fd, MS_START_TIMING))
		return fail(err, "use a kernel with CONFIG_KRETPROBES",
			    "the module cannot probe " STORE_FUNCTION " (%s)",
			    strerror(errno));
	return 0;
}

static int module_calibrate_attached(struct probe *probe, struct error *err)
{
	struct module_probe *self = (struct module_probe *)probe;
	uint64_t probed;

	ioctl(self->control.fd, MS_TIME_NOTHING);
	probe_keep_calibration(probe);
	probed = probe_time_store(probe);
	probe->session->shared->module_cost_ns =
		probed - MIN(probed, self->bare_store_ns);
	probe_calibration(probe)->added_ns =
		stores_time_added(probe->session, self->bare_own_store);
	return 0;
}

static uint64_t total_missed(const struct module_probe *self)
{
	uint64_t total = 0;

	ioctl(self->control.fd, MS_GET_MISSED, &total);
	return total;
}

static void module_start(struct probe *probe)
{
	struct module_probe *self = (struct module_probe *)probe;

	self->missed_at_start = total_missed(self);
}

static void module_finish(struct probe *probe, struct recording *rec)
{
	struct module_probe *self = (struct module_probe *)probe;
	uint64_t missed = total_missed(self) - self->missed_at_start;

	recording_add_loss(
		rec, "module_misses",
		"stores, of any task, that the module's kretprobe missed",
		missed);
	if (add_recursion_misses(rec, object_misses(&probe->object)) || missed)
		probe_mark_partial(
			probe, rec, "the module's kretprobe missed some stores",
			"stop other kprobes, or use --timing breakpoint");
}

static void module_close(struct probe *probe)
{
	control_close(&((struct module_probe *)probe)->control);
}

const struct source module_source = {
	.name = SOURCE_MODULE,
	.gives = "counts and times every store",
	.probe_size = sizeof(struct module_probe),
	.needs_module = true,
	.can_capture = true,
	.list_series = stores_list_series,
	.open = module_open,
	.load = module_load,
	.calibrate = module_calibrate,
	.attach = module_attach,
	.calibrate_attached = module_calibrate_attached,
	.start = module_start,
	.read = stores_read,
	.finish = module_finish,
	.conclude = stores_conclude,
	.close = module_close,
};
