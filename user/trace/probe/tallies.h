/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_TALLIES_H
#define TRACE_PROBE_TALLIES_H

/* The loader's side of bpf/tally.h. */

#include "trace/probe/object.h"

/* Before the load: makes room in @map for @count tallies. */
void tallies_size(struct object *object, struct bpf_map *map,
		  unsigned int count);

/* Sums one tally over the CPUs. It may be read while it is being written. */
void tallies_read(const struct object *object, unsigned int tally,
		  uint64_t *count, struct hist *hist);

/* Zeroes every tally. Nothing may be counting. */
void tallies_clear(struct object *object);

#endif
