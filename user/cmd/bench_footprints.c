// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/bench_footprints.h"
#include "module/control.h"

/* Only the module's workloads have any, so without it the environment is left alone. */
FILE *bench_footprints_expect(struct child *child)
{
	return control_exists() ? footprint_file_create(child) : NULL;
}

void bench_footprints_take(FILE *file, struct recording *rec)
{
	struct footprint_line line;

	if (!file)
		return;
	while (footprint_file_read(file, &line)) {
		struct footprint footprint = {
			.nodes_allocated = line.nodes_allocated,
			.live_nodes = line.live_nodes,
			.live_bytes = line.live_bytes,
			.leaf_slots = line.leaf_slots,
			.leaf_slots_used = line.leaf_slots_used,
			.height = line.height,
		};

		snprintf(footprint.engine, sizeof(footprint.engine), "%s",
			 line.engine);
		footprints_add(rec, &footprint);
	}
	fclose(file);
}
