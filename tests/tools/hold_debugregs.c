// SPDX-License-Identifier: GPL-2.0-only
/* hold_debugregs N COMMAND...: runs it with N debug registers taken on every CPU. */

#include <err.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void never_called(void)
{
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: hold_debugregs N COMMAND...");
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		for (int i = 0; i < strtol(argv[1], NULL, 10); i++) {
			struct perf_event_attr attr = {
				.type = PERF_TYPE_BREAKPOINT,
				.size = sizeof(attr),
				.bp_type = HW_BREAKPOINT_X,
				.bp_addr = (unsigned long)never_called,
				.bp_len = sizeof(long),
				.pinned = 1,
			};

			if (syscall(SYS_perf_event_open, &attr, -1, cpu, -1,
				    0) < 0)
				err(1, "perf_event_open");
		}
	}
	execvp(argv[2], argv + 2);
	err(127, "%s", argv[2]);
}
