/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_OBJECT_H
#define TRACE_OBJECT_H

/* What every BPF object needs: loading, attaching, and reading its tallies. */

#include <bpf/libbpf.h>

#include "model/recording.h"
#include "trace/programs.h"
#include "trace/session.h"

/* See PER_CPU_ARRAY(). Element n of CPU c is at n * nr_cpus + c. */
enum per_cpu_array {
	TALLIES,
	SAMPLERS,
	COUNTERS,
	NR_PER_CPU_ARRAYS,
};

struct object {
	struct session *session;
	struct bpf_object *bpf;
	struct bpf_link **links;
	size_t nr_links;
	void *arrays[NR_PER_CPU_ARRAYS]; /* mapped once it is loaded */
	uint64_t misses_at_start;
};

/* No program loads unless object_use() asks for it. */
int object_open(struct object *object, struct session *session,
		enum programs programs, unsigned int nr_tallies,
		struct error *err);
void object_close(struct object *object);

struct bpf_program *object_use(struct object *object, const char *program);
int object_map_fd(const struct object *object, const char *map);

/* These return -1 and set errno; what it means depends on the probe. */
int object_load(struct object *object);
int object_attach(struct object *object, const char *program);
/* Takes over the result of a bpf_program__attach_*(), NULL included. */
int object_keep(struct object *object, struct bpf_link *link);

void object_detach(struct object *object);
void object_detach_since(struct object *object, size_t nr_links);

/* Sums one tally over the CPUs. It may be read while it is being written. */
void object_read(const struct object *object, unsigned int tally,
		 uint64_t *count, struct hist *hist);
/* Steps through a hash map, if the object has it. */
bool object_next(const struct object *object, const char *map, bool first,
		 void *key, void *value);
/* Sums one counter over the CPUs. */
uint64_t object_counter(const struct object *object, unsigned int index);

/* The runs that the kernel has skipped to avoid recursion. */
uint64_t program_misses(const struct bpf_program *program);
/* Those of all the object's programs, since object_start(). */
uint64_t object_misses(const struct object *object);
void object_start(struct object *object);
/* Adds them as a loss of counts, and returns them. */
uint64_t object_add_misses(const struct object *object, struct recording *rec);

#define SEE_DEBUG "MAPLESCOPE_DEBUG=1 shows the kernel's own log"

#endif
