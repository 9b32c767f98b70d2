// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/utsname.h>

#include "files/infile.h"
#include "trace/machine.h"
#include "trace/preemption.h"

/* What follows the last @marker in the file, or NULL. */
static const char *text_after(const char *path, const char *marker)
{
	const char *at = read_text(path), *rest = NULL;

	while (at && (at = strstr(at, marker)))
		rest = at += strlen(marker);
	return rest;
}

/* A dynamic kernel's mode is set at run time, at boot, or when it is built. */
bool kernel_is_preemptible(void)
{
	struct utsname names = {};
	const char *mode;

	uname(&names);
	if (!strstr(names.version, "PREEMPT_DYNAMIC"))
		return strstr(names.version, "PREEMPT");
	mode = text_after("/sys/kernel/debug/sched/preempt", "(");
	if (!mode)
		mode = text_after("/proc/cmdline", "preempt=");
	if (!mode)
		return !machine_has_option("CONFIG_PREEMPT_NONE") &&
		       !machine_has_option("CONFIG_PREEMPT_VOLUNTARY");
	return strncmp(mode, "none", strlen("none")) != 0 &&
	       strncmp(mode, "voluntary", strlen("voluntary")) != 0;
}
