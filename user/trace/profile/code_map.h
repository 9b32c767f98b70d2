/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROFILE_CODE_MAP_H
#define TRACE_PROFILE_CODE_MAP_H

/* Tells the profile's program which code is whose, and names what it has counted. */

#include "bpf/profile_state.h"
#include "model/profile.h"
#include "trace/session.h"

struct code_map {
	struct code_range *ranges;
	size_t nr_ranges;
	uint64_t text_start, text_end, clock_callback;
	/* By number. Past the last that fits, functions are counted with no name. */
	char functions[MAX_PROFILE_FUNCTIONS][NAME_SIZE];
	unsigned int nr_functions;
};

/* Once the session's probes are loaded, as their code is in it. Free it even if this fails. */
int code_map_make(struct code_map *map, struct session *session,
		  struct error *err);
void code_map_free(struct code_map *map);

void code_map_write(const struct code_map *map, struct profile_setup *setup);
/* What a cell of the program's counts stands for. */
struct profile_key code_map_key(const struct code_map *map,
				unsigned int function, unsigned int column);

#endif
