// SPDX-License-Identifier: GPL-2.0-only
/* free_debugregs CPU...: prints how many debug registers each of them has free. */

#include <err.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = (unsigned long)main,
		.bp_len = sizeof(long),
		.disabled = 1,
	};

	for (int i = 1; i < argc; i++) {
		long cpu = strtol(argv[i], NULL, 10);
		int taken = 0;

		while (syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0) >= 0)
			taken++;
		if (errno != ENOSPC)
			err(1, "perf_event_open");
		printf("%d\n", taken);
	}
	return 0;
}
