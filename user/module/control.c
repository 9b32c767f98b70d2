// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/parse.h"
#include "module/control.h"

bool control_exists(void)
{
	return !access("/dev/" MS_DEVICE, F_OK);
}

int control_open(struct control *control, struct error *err)
{
	struct ms_engine_info info = {};

	*control = (struct control){ .fd = open("/dev/" MS_DEVICE,
						O_RDWR | O_CLOEXEC) };
	if (control->fd < 0 && (errno == EACCES || errno == EPERM))
		return fail(err, "run it as root, with CAP_SYS_ADMIN",
			    "no privilege to use maplescope.ko");
	if (control->fd < 0)
		return fail(
			err,
			"load it ('maplescope carry --all' builds it), or use 'maplescope vm --module'",
			"maplescope.ko is not loaded");
	for (; !ioctl(control->fd, MS_GET_ENGINE, &info); info.index++)
		*APPEND(control->engines, control->nr_engines) = info;
	return 0;
}

void control_close(struct control *control)
{
	if (control->fd >= 0)
		close(control->fd);
	free(control->engines);
}

int control_check_engine(const struct control *control, const char *name,
			 struct error *err)
{
	const char *names[control->nr_engines + 1];

	for (size_t i = 0; i < control->nr_engines; i++)
		names[i] = control->engines[i].name;
	names[control->nr_engines] = "all";
	return parse_choice("--engine", name, CHOICES(names), err) < 0 ? -1 : 0;
}

int control_run(const struct control *control, const char *engine,
		const char *job, const uint64_t args[MS_NR_ARGS],
		struct ms_result *result, struct error *err)
{
	struct ms_run run = {};

	snprintf(run.engine, sizeof(run.engine), "%s", engine);
	snprintf(run.job, sizeof(run.job), "%s", job);
	memcpy(run.args, args, sizeof(run.args));
	if (!ioctl(control->fd, MS_RUN, &run)) {
		*result = run.result;
		return 0;
	}
	if (*run.result.message)
		return fail(err, "see 'maplescope bench --help'", "%s",
			    run.result.message);
	if (errno == ENODEV)
		return fail(err, "load it again", "engine %s has been unloaded",
			    engine);
	return fail(
		err,
		errno == ENOMEM ?
			"ask for less, or give the machine more memory" :
			"load the maplescope.ko that came with this program",
		"%s failed on engine %s (%s)", job, engine, strerror(errno));
}
