// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <bpf/bpf.h>

#include "trace/kernel.h"
#include "trace/object.h"

static struct bpf_map *map_named(const struct object *object, const char *name)
{
	return bpf_object__find_map_by_name(object->bpf, name);
}

static int set_config(struct object *object)
{
	return bpf_map__set_initial_value(map_named(object, ".rodata.config"),
					  &object->session->config,
					  sizeof(struct config));
}

static void shrink_unless(struct object *object, const char *map, bool wanted)
{
	if (!wanted && map_named(object, map))
		bpf_map__set_max_entries(map_named(object, map), 1);
}

/* The maps that PER_CPU_ARRAY() declares. An object may lack any of them. */
static const char *const per_cpu_arrays[NR_PER_CPU_ARRAYS] = {
	[TALLIES] = "tallies", [SAMPLERS] = "samplers", [COUNTERS] = "counters"
};

static size_t size_of(const struct bpf_map *map)
{
	return (size_t)bpf_map__value_size(map) * bpf_map__max_entries(map);
}

int object_open(struct object *object, struct session *session,
		enum programs programs, unsigned int nr_tallies,
		struct error *err)
{
	size_t size;
	const void *bytes =
		programs_bytes(programs, session->config.detail, &size);
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "mscope",
		    .btf_custom_path = kernel_types_path());
	struct bpf_program *program;
	int error;

	*object = (struct object){
		.session = session,
		.bpf = bpf_object__open_mem(bytes, size, &options),
	};
	error = object->bpf ? set_config(object) : -errno;
	if (!error)
		error = bpf_map__reuse_fd(map_named(object, ".bss"),
					  session->shared_fd);
	if (!error && nr_tallies)
		error = bpf_map__set_max_entries(map_named(object, "tallies"),
						 nr_tallies);
	if (error)
		return fail(
			err,
			"raise the limit on open files, or rebuild maplescope",
			"cannot prepare the BPF programs (%s)",
			strerror(-error));
	for (int i = 0; i < NR_PER_CPU_ARRAYS; i++) {
		struct bpf_map *map = map_named(object, per_cpu_arrays[i]);

		if (map)
			bpf_map__set_max_entries(map,
						 bpf_map__max_entries(map) *
							 session->nr_cpus);
	}
	shrink_unless(object, "culprit_sets", session->config.stacks);
	shrink_unless(object, "stacks", session->config.stacks);
	shrink_unless(object, "processes", session->config.stacks);
	shrink_unless(object, "domains", session->config.detail);
	bpf_object__for_each_program(program, object->bpf)
		bpf_program__set_autoload(program, false);
	return 0;
}

void object_close(struct object *object)
{
	object_detach(object);
	free(object->links);
	for (int i = 0; i < NR_PER_CPU_ARRAYS; i++)
		if (object->arrays[i])
			munmap(object->arrays[i],
			       size_of(map_named(object, per_cpu_arrays[i])));
	bpf_object__close(object->bpf);
	*object = (struct object){};
}

struct bpf_program *object_use(struct object *object, const char *name)
{
	struct bpf_program *program =
		bpf_object__find_program_by_name(object->bpf, name);

	/* Does nothing once the object is loaded. */
	bpf_program__set_autoload(program, true);
	return program;
}

int object_map_fd(const struct object *object, const char *map)
{
	return map_named(object, map) ? bpf_map__fd(map_named(object, map)) :
					-1;
}

static int map_arrays(struct object *object)
{
	for (int i = 0; i < NR_PER_CPU_ARRAYS; i++) {
		struct bpf_map *map = map_named(object, per_cpu_arrays[i]);
		void *memory = map ? mmap(NULL, size_of(map), PROT_READ,
					  MAP_SHARED, bpf_map__fd(map), 0) :
				     NULL;

		if (memory == MAP_FAILED)
			return -1;
		object->arrays[i] = memory;
	}
	return 0;
}

int object_load(struct object *object)
{
	const int first = 0, *cgroup = &object->session->cgroup_fd;

	if (bpf_object__load(object->bpf) || map_arrays(object))
		return -1;
	if (*cgroup < 0 || !map_named(object, "cgroup"))
		return 0;
	return bpf_map_update_elem(object_map_fd(object, "cgroup"), &first,
				   cgroup, BPF_ANY) ?
		       -1 :
		       0;
}

int object_keep(struct object *object, struct bpf_link *link)
{
	if (!link)
		return -1;
	object->links = xreallocarray(object->links, object->nr_links + 1,
				      sizeof(struct bpf_link *));
	object->links[object->nr_links++] = link;
	return 0;
}

int object_attach(struct object *object, const char *program)
{
	return object_keep(object,
			   bpf_program__attach(object_use(object, program)));
}

void object_detach(struct object *object)
{
	object_detach_since(object, 0);
}

void object_detach_since(struct object *object, size_t nr_links)
{
	while (object->nr_links > nr_links)
		bpf_link__destroy(object->links[--object->nr_links]);
}

void object_read(const struct object *object, unsigned int tally,
		 uint64_t *count, struct hist *hist)
{
	const struct tally *cpus =
		(const struct tally *)object->arrays[TALLIES] +
		(size_t)tally * object->session->nr_cpus;
	uint64_t not_min = 0;

	*count = 0;
	memset(hist, 0, sizeof(*hist));
	for (const struct tally *cpu = cpus;
	     cpu < cpus + object->session->nr_cpus; cpu++) {
		*count += cpu->count;
		hist->sum += cpu->sum;
		if (cpu->max > hist->max)
			hist->max = cpu->max;
		if (cpu->not_min > not_min)
			not_min = cpu->not_min;
		for (int i = 0; i < NR_BUCKETS; i++) {
			uint64_t events = __atomic_load_n(&cpu->buckets[i],
							  __ATOMIC_RELAXED);

			hist->buckets[i] += events;
			hist->timed += events;
		}
	}
	hist->min = ~not_min;
	hist_settle(hist);
	/* Read mid-run, a count may lag, or show a guess taken back too early. */
	if ((int64_t)*count < (int64_t)hist->timed)
		*count = hist->timed;
}

uint64_t object_counter(const struct object *object, unsigned int index)
{
	const struct counter *counters = object->arrays[COUNTERS];
	int nr_cpus = object->session->nr_cpus;
	uint64_t sum = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		sum += counters[index * nr_cpus + cpu].value;
	return sum;
}

uint64_t program_misses(const struct bpf_program *program)
{
	struct bpf_prog_info info = {};
	__u32 size = sizeof(info);

	if (!bpf_program__autoload(program) ||
	    bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
		return 0;
	return info.recursion_misses;
}

uint64_t object_misses(const struct object *object)
{
	struct bpf_program *program;
	uint64_t misses = 0;

	if (object->bpf)
		bpf_object__for_each_program(program, object->bpf)
			misses += program_misses(program);
	return misses - object->misses_at_start;
}

void object_start(struct object *object)
{
	object->misses_at_start += object_misses(object);
}

uint64_t object_add_misses(const struct object *object, struct recording *rec)
{
	uint64_t misses = object_misses(object);

	recording_add_loss(
		rec, "recursion_misses",
		"events, of any task, that the kernel withheld because a probe was already running, or preempted, on that CPU",
		misses);
	return misses;
}

bool object_next(const struct object *object, const char *map, bool first,
		 void *key, void *value)
{
	int fd = object_map_fd(object, map);

	return fd >= 0 && !bpf_map_get_next_key(fd, first ? NULL : key, key) &&
	       !bpf_map_lookup_elem(fd, key, value);
}
