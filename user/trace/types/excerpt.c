// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/phrase.h"
#include "trace/types/excerpt.h"
#include "trace/types/kernel_types.h"

#define AMPLE_SIZE (1 << 20)

struct excerpt {
	const struct type_index *kernel;
	struct btf *btf;
	__u16 *copy_ids; /* by the kernel's id; 0 if not yet copied */
	int any_pointer;
	bool failed;
	int fd; /* -1 if there can be no file */
	char path[32];
};

/* The limit on a file's size holds for this one too, and another PID namespace's /proc has no "self". */
static bool can_have_file(void)
{
	struct rlimit size = {};

	getrlimit(RLIMIT_FSIZE, &size);
	return size.rlim_cur >= AMPLE_SIZE && !access("/proc/self/fd", F_OK);
}

struct excerpt *excerpt_create(const struct type_index *kernel)
{
	int fd = can_have_file() ? memfd_create("maplescope-btf", MFD_CLOEXEC) :
				   -1;
	struct excerpt *excerpt = xcalloc(1, sizeof(*excerpt));

	excerpt->kernel = kernel;
	excerpt->btf = must(btf__new_empty());
	btf__set_pointer_size(excerpt->btf, sizeof(void *));
	excerpt->copy_ids =
		xcalloc(type_index_end(kernel), sizeof(*excerpt->copy_ids));
	/* CO-RE does not follow pointers, so their targets can stay out. */
	excerpt->any_pointer = btf__add_ptr(excerpt->btf, 0);
	excerpt->fd = fd;
	snprintf(excerpt->path, sizeof(excerpt->path), "/proc/self/fd/%d", fd);
	return excerpt;
}

void excerpt_destroy(struct excerpt *excerpt)
{
	if (!excerpt)
		return;
	if (excerpt->fd >= 0)
		close(excerpt->fd);
	free(excerpt->copy_ids);
	btf__free(excerpt->btf);
	free(excerpt);
}

const char *excerpt_path(const struct excerpt *excerpt)
{
	return excerpt->fd < 0 ? KERNEL_BTF : excerpt->path;
}

static const char *name_at(const struct excerpt *excerpt, __u32 offset)
{
	return type_index_name(excerpt->kernel, offset);
}

static int copy_type(struct excerpt *excerpt, __u32 id);

static int copy_structure(struct excerpt *excerpt, const struct btf_type *type)
{
	const char *name = name_at(excerpt, type->name_off);
	const struct btf_member *members = btf_members(type);
	int copy;

	/* Nothing may come between a structure and its members. */
	for_each_in(member, members, btf_vlen(type))
		copy_type(excerpt, member->type);
	copy = btf_is_union(type) ?
		       btf__add_union(excerpt->btf, name, type->size) :
		       btf__add_struct(excerpt->btf, name, type->size);
	for (int i = 0; i < btf_vlen(type); i++)
		if (btf__add_field(excerpt->btf,
				   name_at(excerpt, members[i].name_off),
				   copy_type(excerpt, members[i].type),
				   btf_member_bit_offset(type, i),
				   btf_member_bitfield_size(type, i)))
			return -1;
	return copy;
}

static int copy_enum(struct excerpt *excerpt, const struct btf_type *type)
{
	int copy = btf__add_enum(excerpt->btf, name_at(excerpt, type->name_off),
				 type->size);

	for_each_in(each, btf_enum(type), btf_vlen(type))
		if (btf__add_enum_value(excerpt->btf,
					name_at(excerpt, each->name_off),
					each->val))
			return -1;
	return copy;
}

static int copy_by_kind(struct excerpt *excerpt, const struct btf_type *type)
{
	switch (btf_kind(type)) {
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		return copy_structure(excerpt, type);
	case BTF_KIND_ENUM:
		return copy_enum(excerpt, type);
	case BTF_KIND_ARRAY:
		return btf__add_array(excerpt->btf,
				      copy_type(excerpt,
						btf_array(type)->index_type),
				      copy_type(excerpt, btf_array(type)->type),
				      btf_array(type)->nelems);
	case BTF_KIND_PTR:
		return excerpt->any_pointer;
	case BTF_KIND_INT:
		return btf__add_int(excerpt->btf,
				    name_at(excerpt, type->name_off),
				    type->size, btf_int_encoding(type));
	case BTF_KIND_ENUM64:
	case BTF_KIND_FLOAT:
		return btf__add_int(excerpt->btf, "unread", type->size, 0);
	default:
		/* CO-RE looks through typedefs and qualifiers. */
		return copy_type(excerpt, type->type);
	}
}

/* Returns the id of the copy, which is made if need be. */
static int copy_type(struct excerpt *excerpt, __u32 id)
{
	const struct btf_type *type = type_index_type(excerpt->kernel, id);
	int copy;

	if (!type)
		return 0;
	copy = excerpt->copy_ids[id] ?: copy_by_kind(excerpt, type);
	excerpt->failed |= copy < 0 || copy > UINT16_MAX;
	excerpt->copy_ids[id] = copy;
	return copy;
}

static void copy_namesakes(struct excerpt *excerpt, const char *name,
			   unsigned int kind)
{
	/* To CO-RE, three underscores begin the name of a variant. */
	const char *variant = strstr(name, "___");
	__u32 id = 0;

	if (variant)
		name = phrase("%.*s", (int)(variant - name), name);
	while (*name && (id = type_index_find(excerpt->kernel, name, kind, id)))
		copy_type(excerpt, id);
}

int excerpt_extend(struct excerpt *excerpt, const struct btf *wanted)
{
	const void *data;
	__u32 size;

	if (excerpt->fd < 0)
		return 0;
	for (__u32 id = 1; id < btf__type_cnt(wanted); id++) {
		const struct btf_type *type = btf__type_by_id(wanted, id);

		if (btf_is_composite(type) || btf_is_enum(type))
			copy_namesakes(excerpt,
				       btf__name_by_offset(wanted,
							   type->name_off),
				       btf_kind(type));
	}
	if (excerpt->failed) {
		errno = EPROTO;
		return -1;
	}
	data = must((void *)btf__raw_data(excerpt->btf, &size));
	return pwrite(excerpt->fd, data, size, 0) == (ssize_t)size ? 0 : -1;
}
