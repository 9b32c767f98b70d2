/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_FOOTPRINT_FILE_H
#define PROCESS_FOOTPRINT_FILE_H

/*
 * Takes the memory of the trees of "maplescope bench" to the recorder. In a traced
 * run, MAPLESCOPE_FOOTPRINTS names a file in the recorder's memory, to which each
 * workload adds a line: the engine, and the other members below in their order.
 */

#include <stdio.h>

#include "process/child.h"

struct footprint_line {
	char engine[32];
	uint64_t nodes_allocated, live_nodes, live_bytes;
	uint64_t leaf_slots, leaf_slots_used, height;
};

/* Makes the file, and names it to @child, which is yet to be forked. NULL if it cannot. */
FILE *footprint_file_create(struct child *child);
/* Returns false after the last line. */
bool footprint_file_read(FILE *file, struct footprint_line *line);

/* For a workload: adds its line, if this is such a run. */
void footprint_file_add(const struct footprint_line *line);

#endif
