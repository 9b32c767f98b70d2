// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <bpf/bpf.h>

#include "trace/probe/attach_point.h"
#include "trace/probe/tallies.h"

int object_open_parts(struct object *object,
		      const void *(*detail_bytes)(size_t *size),
		      struct bpf_map **config, struct bpf_map **bss,
		      struct error *err)
{
	LIBBPF_OPTS(bpf_object_open_opts, options,
		    .btf_custom_path = excerpt_path(object->session->excerpt));
	struct bpf_object_skeleton *parts = object->parts;
	struct bpf_program *program;
	int error;

	attach_points_take_over();
	object->config = object->session->config;
	if (object->config.detail)
		parts->data = (void *)detail_bytes(&parts->data_sz);
	error = bpf_object__open_skeleton(parts, &options);
	if (!error)
		error = bpf_map__reuse_fd(*bss, object->session->shared_fd);
	if (error)
		return fail(
			err,
			"raise the limit on open files, or rebuild maplescope",
			"cannot prepare the BPF programs (%s)",
			strerror(-error));
	object->bpf = *parts->obj;
	object->config_map = *config;
	bpf_object__for_each_program(program, object->bpf)
		bpf_program__set_autoload(program, false);
	return 0;
}

struct per_cpu_array per_cpu_array(const struct object *object,
				   struct bpf_map *map, unsigned int count)
{
	bpf_map__set_max_entries(map, count * object->session->nr_cpus);
	return (struct per_cpu_array){ .map = map };
}

void program_enable(struct bpf_program *program)
{
	bpf_program__set_autoload(program, true);
}

int program_run(const struct bpf_program *program)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);

	return bpf_prog_test_run_opts(bpf_program__fd(program), &options);
}

static size_t size_of(const struct bpf_map *map)
{
	return (size_t)bpf_map__value_size(map) * bpf_map__max_entries(map);
}

void *map_into_memory(const struct bpf_map *map)
{
	void *memory = mmap(NULL, size_of(map), PROT_READ | PROT_WRITE,
			    MAP_SHARED, bpf_map__fd(map), 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void unmap_from_memory(const struct bpf_map *map, const void *memory)
{
	if (memory)
		munmap((void *)memory, size_of(map));
}

static int map_array(struct per_cpu_array *array)
{
	if (!array->map)
		return 0;
	array->elements = map_into_memory(array->map);
	return array->elements ? 0 : -1;
}

static void take_off_list(struct object *object)
{
	struct object **at = &object->session->loaded;

	while (*at && *at != object)
		at = &(*at)->next_loaded;
	if (*at)
		*at = object->next_loaded;
}

void object_close(struct object *object)
{
	if (!object->session)
		return;
	take_off_list(object);
	object_detach(object);
	free(object->links);
	free(object->attach_points);
	unmap_from_memory(object->tallies.map, object->tallies.elements);
	unmap_from_memory(object->other_array.map,
			  object->other_array.elements);
	bpf_object__destroy_skeleton(object->parts);
	free(object->skeleton);
	*object = (struct object){};
}

int object_load(struct object *object)
{
	const int first = 0, *cgroup = &object->session->cgroup_fd;

	if (bpf_map__set_initial_value(object->config_map, &object->config,
				       sizeof(object->config)) ||
	    excerpt_extend(object->session->excerpt,
			   bpf_object__btf(object->bpf)) ||
	    attach_points_load(object) || map_array(&object->tallies) ||
	    map_array(&object->other_array))
		return -1;
	if (*cgroup >= 0 && object->cgroup_map &&
	    bpf_map_update_elem(bpf_map__fd(object->cgroup_map), &first, cgroup,
				BPF_ANY))
		return -1;
	object->next_loaded = object->session->loaded;
	object->session->loaded = object;
	return 0;
}

int object_keep(struct object *object, struct bpf_link *link)
{
	if (!link)
		return -1;
	*APPEND(object->links, object->nr_links) = link;
	return 0;
}

int object_attach(struct object *object, struct bpf_program *program)
{
	return object_keep(object, bpf_program__attach(program));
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

void object_clear(struct object *object)
{
	const struct per_cpu_array *other = &object->other_array;

	if (object->tallies.elements)
		tallies_clear(object);
	if (other->elements)
		memset((void *)other->elements, 0, size_of(other->map));
}

void map_clear(const struct bpf_map *map)
{
	int fd = bpf_map__fd(map);
	void *zeros, *key;

	if (!bpf_map__autocreate(map))
		return;
	key = xcalloc(1, bpf_map__key_size(map));
	zeros = xcalloc(libbpf_num_possible_cpus(), bpf_map__value_size(map));
	if (bpf_map__type(map) == BPF_MAP_TYPE_HASH)
		while (!bpf_map_get_next_key(fd, NULL, key) &&
		       !bpf_map_delete_elem(fd, key))
			;
	else
		for (__u32 i = 0; i < bpf_map__max_entries(map); i++)
			bpf_map_update_elem(fd, &i, zeros, BPF_ANY);
	free(zeros);
	free(key);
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

static uint64_t misses_since_load(const struct object *object)
{
	struct bpf_program *program;
	uint64_t misses = 0;

	if (object->bpf)
		bpf_object__for_each_program(program, object->bpf)
			misses += program_misses(program);
	return misses;
}

uint64_t object_misses(const struct object *object)
{
	return (object->stopped ? object->misses_at_stop :
				  misses_since_load(object)) -
	       object->misses_at_start;
}

void object_start(struct object *object)
{
	object->misses_at_start = misses_since_load(object);
	object->stopped = false;
}

void object_stop(struct object *object)
{
	object->misses_at_stop = misses_since_load(object);
	object->stopped = true;
}

uint64_t add_recursion_misses(struct recording *rec, uint64_t misses)
{
	recording_add_loss(
		rec, "recursion_misses",
		"events, of any task, that the kernel withheld because a probe was already running, or preempted, on that CPU",
		misses);
	return misses;
}
