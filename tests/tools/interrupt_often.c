// SPDX-License-Identifier: GPL-2.0-only
/*
 * interrupt_often PERIOD_NS COMMAND...: runs COMMAND while a clock interrupts it,
 * as "perf record -c PERIOD_NS" does.
 */

#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.inherit = 1,
	};

	if (argc < 3)
		errx(2, "usage: interrupt_often PERIOD_NS COMMAND...");
	attr.sample_period = strtoull(argv[1], NULL, 10);
	/* The event lasts while COMMAND holds its descriptor. */
	if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0)
		err(1, "perf_event_open");
	execvp(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
