/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_DOORBELL_H
#define TRACE_PROBE_DOORBELL_H

/* A descriptor that polls as readable once a program on one CPU has written to it. */

struct doorbell {
	int fd;
	void *buffer; /* NULL unless it is open */
};

/* Puts it in @map, a perf event array, as that of @cpu. Else -1 and errno. */
int doorbell_open(struct doorbell *bell, int map, int cpu);
void doorbell_close(struct doorbell *bell);

#endif
