// SPDX-License-Identifier: GPL-2.0-only
/* The running kernel's stores, timed by maplescope.ko. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "trace/stores.h"
#include "trace/symbols/kallsyms.h"

struct module_probe {
	struct probe probe;
	/* The module times stores for as long as this is open. */
	struct control control;
	uint64_t missed_at_start;
};

static int attach(struct probe *probe, struct session *session,
		  struct error *err)
{
	struct module_probe *self = (struct module_probe *)probe;
	uint64_t bare, probed;

	if (control_open(&self->control, err) ||
	    kallsyms_function(STORE_FUNCTION, NULL, err) ||
	    object_open(&probe->object, session, PROGRAMS_MODULE,
			NR_STORE_TALLIES + 1, err))
		return -1;
	object_use(&probe->object, "on_store");
	if (object_load(&probe->object) ||
	    object_attach(&probe->object, "on_store"))
		return fail(
			err, SEE_DEBUG,
			"the kernel refuses a program on the module's tracepoint (%s)",
			strerror(errno));
	bare = probe_time_store(probe);
	if (ioctl(self->control.fd, MS_START_TIMING))
		return fail(err, "use a kernel with CONFIG_KRETPROBES",
			    "the module cannot probe " STORE_FUNCTION " (%s)",
			    strerror(errno));
	ioctl(self->control.fd, MS_TIME_NOTHING);
	probe_calibrate(probe);
	probed = probe_time_store(probe);
	session->shared->module_cost_ns = probed > bare ? probed - bare : 0;
	return 0;
}

static uint64_t total_missed(const struct module_probe *self)
{
	uint64_t total = 0;

	ioctl(self->control.fd, MS_GET_MISSED, &total);
	return total;
}

static void start(struct probe *probe)
{
	struct module_probe *self = (struct module_probe *)probe;

	self->missed_at_start = total_missed(self);
}

static void finish(struct probe *probe, struct recording *rec)
{
	struct module_probe *self = (struct module_probe *)probe;
	uint64_t missed = total_missed(self) - self->missed_at_start;

	recording_add_loss(
		rec, "module_misses",
		"stores, of any task, that the module's kretprobe missed",
		missed);
	if (object_add_misses(&probe->object, rec) || missed)
		probe_undercounts(
			probe, rec, "the module's kretprobe missed some stores",
			"stop other kprobes, or use --timing breakpoint");
}

static void release(struct probe *probe)
{
	control_close(&((struct module_probe *)probe)->control);
}

const struct probe_ops module_ops = {
	.source = BY_MODULE,
	.size = sizeof(struct module_probe),
	.attach = attach,
	.read = stores_read,
	.start = start,
	.finish = finish,
	.release = release,
};
