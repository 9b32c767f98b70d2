// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

int object_load(struct object *object)
{
	const int first = 0, *cgroup = &object->session->cgroup_fd;

	if (bpf_object__load(object->bpf))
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

/* Looking up an element that exists, in an array of our own, cannot fail. */
void *object_per_cpu(const struct object *object, const char *map,
		     unsigned int index, size_t size)
{
	void *values = xcalloc(object->session->nr_cpus, size);

	if (bpf_map_lookup_elem(object_map_fd(object, map), &index, values)) {
		notice("cannot read the BPF map '%s' (%s); free some memory and try again",
		       map, strerror(errno));
		exit(EXIT_FAILURE);
	}
	return values;
}

void object_read(const struct object *object, unsigned int tally,
		 uint64_t *count, struct hist *hist)
{
	struct tally *cpus =
		object_per_cpu(object, "tallies", tally, sizeof(*cpus));
	uint64_t not_min = 0;

	*count = 0;
	memset(hist, 0, sizeof(*hist));
	for (struct tally *cpu = cpus; cpu < cpus + object->session->nr_cpus;
	     cpu++) {
		*count += cpu->count;
		hist->sum += cpu->sum;
		if (cpu->max > hist->max)
			hist->max = cpu->max;
		if (cpu->not_min > not_min)
			not_min = cpu->not_min;
		for (int i = 0; i < NR_BUCKETS; i++) {
			hist->buckets[i] += cpu->buckets[i];
			hist->timed += cpu->buckets[i];
		}
	}
	hist->min = ~not_min;
	hist_settle(hist);
	/* Read mid-run, a count may lag, or show a guess taken back too early. */
	if ((int64_t)*count < (int64_t)hist->timed)
		*count = hist->timed;
	free(cpus);
}

uint64_t object_counter(const struct object *object, const char *map,
			unsigned int index)
{
	uint64_t *cpus = object_per_cpu(object, map, index, sizeof(*cpus));
	uint64_t sum = 0;

	for (int cpu = 0; cpu < object->session->nr_cpus; cpu++)
		sum += cpus[cpu];
	free(cpus);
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
