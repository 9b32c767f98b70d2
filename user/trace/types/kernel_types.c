// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "trace/types/kernel_types.h"

struct module_types {
	int fd;
	void *data;
	struct type_index *index;
};

struct kernel_types {
	void *data;
	size_t size;
	struct type_index *index;
	/* Those in which a search has ended. */
	struct module_types *modules;
	size_t nr_modules;
};

/* From 6.16 on the file can be mapped, which takes no memory. */
static void *map_or_read(FILE *file, size_t size)
{
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);

	if (data != MAP_FAILED)
		return data;
	data = mmap(NULL, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (data == MAP_FAILED)
		return NULL;
	if (fread(data, 1, size, file) == size)
		return data;
	munmap(data, size);
	errno = EIO;
	return NULL;
}

struct kernel_types *kernel_types_open(void)
{
	FILE *file = fopen(KERNEL_BTF, "re");
	struct kernel_types *types;
	struct stat status = {};
	int error;

	if (!file)
		return NULL;
	types = xcalloc(1, sizeof(*types));
	fstat(fileno(file), &status);
	types->size = status.st_size;
	types->data = map_or_read(file, types->size);
	error = types->data ? EINVAL : errno;
	fclose(file);
	if (types->data)
		types->index =
			type_index_create(types->data, types->size, NULL);
	if (types->index)
		return types;
	kernel_types_close(types);
	errno = error;
	return NULL;
}

static void close_module(const struct module_types *module)
{
	type_index_destroy(module->index);
	free(module->data);
	if (module->fd >= 0)
		close(module->fd);
}

void kernel_types_close(struct kernel_types *types)
{
	if (!types)
		return;
	for_each_in(module, types->modules, types->nr_modules)
		close_module(module);
	free(types->modules);
	type_index_destroy(types->index);
	if (types->data)
		munmap(types->data, types->size);
	free(types);
}

const struct type_index *kernel_types_index(const struct kernel_types *types)
{
	return types->index;
}

/* It has no index if the BTF with this id is not a module's. */
static struct module_types open_module(const struct kernel_types *types,
				       __u32 id)
{
	struct module_types module = { .fd = bpf_btf_get_fd_by_id(id) };
	char name[64] = "";
	struct bpf_btf_info info = { .name = (uintptr_t)name,
				     .name_len = sizeof(name) };
	__u32 info_size = sizeof(info);

	if (bpf_obj_get_info_by_fd(module.fd, &info, &info_size) ||
	    !info.kernel_btf || !strcmp(name, "vmlinux"))
		return module;
	module.data = xcalloc(1, info.btf_size);
	info = (struct bpf_btf_info){ .btf = (uintptr_t)module.data,
				      .btf_size = info.btf_size };
	if (!bpf_obj_get_info_by_fd(module.fd, &info, &info_size))
		module.index = type_index_create(module.data, info.btf_size,
						 types->index);
	return module;
}

static struct type_handle find_in(const struct module_types *module,
				  const char *name, unsigned int kind)
{
	return (struct type_handle){
		module->index ? type_index_find(module->index, name, kind, 0) :
				0,
		module->fd, module->index
	};
}

struct type_handle kernel_types_find(struct kernel_types *types,
				     const char *name, unsigned int kind)
{
	struct type_handle found = {
		type_index_find(types->index, name, kind, 0), 0, types->index
	};

	for (size_t i = 0; i < types->nr_modules && !found.id; i++)
		found = find_in(&types->modules[i], name, kind);
	for (__u32 id = 0; !found.id && !bpf_btf_get_next_id(id, &id);) {
		struct module_types module = open_module(types, id);

		found = find_in(&module, name, kind);
		if (found.id)
			*APPEND(types->modules, types->nr_modules) = module;
		else
			close_module(&module);
	}
	return found;
}
