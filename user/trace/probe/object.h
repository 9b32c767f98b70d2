/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_OBJECT_H
#define TRACE_PROBE_OBJECT_H

/* What every BPF object needs: opening, loading, attaching, and reading its maps. */

#include <bpf/libbpf.h>

#include "model/recording.h"
#include "trace/session.h"

#ifdef __clang_analyzer__
/* The analyzer assumes that a function of a system header frees nothing. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *s);
#endif

/* See PER_CPU_ARRAY(). Element n of CPU c is at n * nr_cpus + c. */
struct per_cpu_array {
	struct bpf_map *map;
	const void *elements; /* mapped once the object is loaded */
};

struct object {
	struct session *session;
	/* The session's. A source may add to it until the load. */
	struct config config;
	void *skeleton; /* a struct NAME_bpf */
	struct bpf_object_skeleton *parts;
	struct bpf_object *bpf;
	struct bpf_map *config_map;
	struct bpf_map *cgroup_map; /* set it if the programs include filter.h */
	/* The second is the source's own. Either may have no map. */
	struct per_cpu_array tallies, other_array;
	struct attach_point *attach_points; /* see attach_point.h */
	size_t nr_attach_points;
	struct bpf_link **links;
	size_t nr_links;
	/* Both are totals since the load. The second holds only if it is @stopped. */
	uint64_t misses_at_start, misses_at_stop;
	bool stopped;
	struct object *next_loaded;
};

#define for_each_loaded_object(session, each)               \
	for (struct object *each = (session)->loaded; each; \
	     (each) = (each)->next_loaded)

/*
 * Opens bpf/@name.bpf.c, whose "@name.skel.h" the caller includes. Returns its
 * skeleton, which the object owns, or NULL. No program is loaded unless
 * program_enable() asks for it.
 *
 * The builds with and without DETAIL have the same programs and maps, so one
 * skeleton type serves both: only the bytes of the ELF file are exchanged.
 */
#define OBJECT_OPEN(into, name, in_session, err)                         \
	({                                                               \
		struct name##_bpf *skel_ = xcalloc(1, sizeof(*skel_));   \
                                                                         \
		must(name##_bpf__create_skeleton(skel_) ? NULL : skel_); \
		*(into) = (struct object){ .session = (in_session),      \
					   .skeleton = skel_,            \
					   .parts = skel_->skeleton };   \
		object_open_parts(into, name##_detail_bpf__elf_bytes,    \
				  &skel_->maps.rodata_config,            \
				  &skel_->maps.bss, err) ?               \
			NULL :                                           \
			skel_;                                           \
	})

/* For OBJECT_OPEN(). Opening fills in the two maps. */
int object_open_parts(struct object *object,
		      const void *(*detail_bytes)(size_t *size),
		      struct bpf_map **config, struct bpf_map **bss,
		      struct error *err);
/* Also for an object that is all zeros, or that failed to open. */
void object_close(struct object *object);

/* Before the load: gives @map @count elements for each CPU. */
struct per_cpu_array per_cpu_array(const struct object *object,
				   struct bpf_map *map, unsigned int count);
/* Before the load. */
void program_enable(struct bpf_program *program);

/* These return -1 and set errno; what it means depends on the source. */
int object_load(struct object *object);
int object_attach(struct object *object, struct bpf_program *program);
/* For a program of the syscall type. */
int program_run(const struct bpf_program *program);
/* Takes over the result of a bpf_program__attach_*(), NULL included. */
int object_keep(struct object *object, struct bpf_link *link);

void object_detach(struct object *object);
/* Detaches all but the first @nr_links. */
void object_detach_since(struct object *object, size_t nr_links);

/* For an array with BPF_F_MMAPABLE. Returns NULL and sets errno; the second takes that too. */
void *map_into_memory(const struct bpf_map *map);
void unmap_from_memory(const struct bpf_map *map, const void *memory);

/* While nothing is counted: empties the tallies and the other array. */
void object_clear(struct object *object);
/* The same for a map that is read by system call, if it has been created. */
void map_clear(const struct bpf_map *map);

/* The runs that the kernel has skipped to avoid recursion. */
uint64_t program_misses(const struct bpf_program *program);
/* Those of all the object's programs, from object_start() to object_stop(). */
uint64_t object_misses(const struct object *object);
void object_start(struct object *object);
void object_stop(struct object *object);
/* Adds @misses of that kind as a loss of counts, and returns them. */
uint64_t add_recursion_misses(struct recording *rec, uint64_t misses);

#define SEE_DEBUG "MAPLESCOPE_DEBUG=1 shows the kernel's own log"

#endif
