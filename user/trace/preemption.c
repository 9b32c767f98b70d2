// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "trace/machine.h"
#include "trace/preemption.h"

/* What follows the last @marker in the first line of @path, or NULL. The caller frees it. */
static char *text_after(const char *path, const char *marker)
{
	FILE *file = fopen(path, "re");
	char line[4096] = "", *last = NULL;

	if (!file)
		return NULL;
	if (fgets(line, sizeof(line), file))
		for (char *at = line; (at = strstr(at, marker)); at++)
			last = at;
	fclose(file);
	return last ? xstrdup(last + strlen(marker)) : NULL;
}

/* A dynamic kernel's mode is set at run time, at boot, or when it is built. */
bool kernel_is_preemptible(void)
{
	struct utsname names = {};
	bool preemptible;
	char *mode;

	uname(&names);
	if (!strstr(names.version, "PREEMPT_DYNAMIC"))
		return strstr(names.version, "PREEMPT");
	mode = text_after("/sys/kernel/debug/sched/preempt", "(");
	if (!mode)
		mode = text_after("/proc/cmdline", "preempt=");
	if (!mode)
		return !machine_has_option("CONFIG_PREEMPT_NONE") &&
		       !machine_has_option("CONFIG_PREEMPT_VOLUNTARY");
	preemptible = strncmp(mode, "none", strlen("none")) != 0 &&
		      strncmp(mode, "voluntary", strlen("voluntary")) != 0;
	free(mode);
	return preemptible;
}
