// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trace/types/type_index.h"

#define NR_CHAINS 4096
/* Hashing whole names would take longer than the few searches do. */
#define HASHED_CHARACTERS 6

struct type_index {
	const struct type_index *base;
	const char *types, *names;
	__u32 first_id, count, first_name, names_size;
	struct indexed_type {
		__u32 offset;
		__u32 next_id; /* in its chain, or 0 */
	} * entries;
	__u32 chains[NR_CHAINS];
};

/* What follows a struct btf_type: a fixed part, and so much for each member. */
static const struct {
	__u8 fixed, each;
} trailers[] = {
	[BTF_KIND_INT] = { .fixed = sizeof(__u32) },
	[BTF_KIND_ARRAY] = { .fixed = sizeof(struct btf_array) },
	[BTF_KIND_STRUCT] = { .each = sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { .each = sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { .each = sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { .each = sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { .fixed = sizeof(struct btf_var) },
	[BTF_KIND_DATASEC] = { .each = sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { .fixed = sizeof(struct btf_decl_tag) },
	[BTF_KIND_ENUM64] = { .each = sizeof(struct btf_enum64) },
};

static unsigned int chain_of(const char *name)
{
	unsigned int hash = 0;

	for (int i = 0; i < HASHED_CHARACTERS && name[i]; i++)
		hash = hash * 31 + (unsigned char)name[i];
	return hash % NR_CHAINS;
}

static bool add_types(struct type_index *index, size_t size)
{
	size_t at = 0;

	while (at + sizeof(struct btf_type) <= size) {
		const struct btf_type *type = (const void *)(index->types + at);
		struct indexed_type *entry = &index->entries[index->count];
		unsigned int kind = btf_kind(type);

		if (kind >= ARRAY_SIZE(trailers))
			return false;
		entry->offset = at;
		if (type->name_off) {
			__u32 *chain = &index->chains[chain_of(
				type_index_name(index, type->name_off))];

			entry->next_id = *chain;
			*chain = type_index_end(index);
		}
		index->count++;
		at += sizeof(*type) + trailers[kind].fixed +
		      (size_t)trailers[kind].each * btf_vlen(type);
	}
	return at == size;
}

static bool is_whole(const struct btf_header *header, size_t size)
{
	return size >= sizeof(*header) && header->magic == BTF_MAGIC &&
	       (size_t)header->hdr_len + header->type_off + header->type_len <=
		       size &&
	       (size_t)header->hdr_len + header->str_off + header->str_len <=
		       size;
}

struct type_index *type_index_create(const void *data, size_t size,
				     const struct type_index *base)
{
	const struct btf_header *header = data;
	struct type_index *index;

	if (!is_whole(header, size))
		return NULL;
	index = xcalloc(1, sizeof(*index));
	index->base = base;
	index->types = (const char *)data + header->hdr_len + header->type_off;
	index->names = (const char *)data + header->hdr_len + header->str_off;
	index->names_size = header->str_len;
	index->first_id = base ? type_index_end(base) : 1;
	index->first_name = base ? base->names_size : 0;
	index->entries = xcalloc(header->type_len / sizeof(struct btf_type) + 1,
				 sizeof(*index->entries));
	if (add_types(index, header->type_len))
		return index;
	type_index_destroy(index);
	return NULL;
}

void type_index_destroy(struct type_index *index)
{
	if (index)
		free(index->entries);
	free(index);
}

__u32 type_index_end(const struct type_index *index)
{
	return index->first_id + index->count;
}

static const struct indexed_type *entry_of(const struct type_index *index,
					   __u32 id)
{
	return &index->entries[id - index->first_id];
}

const struct btf_type *type_index_type(const struct type_index *index, __u32 id)
{
	if (id < index->first_id || id >= type_index_end(index))
		return NULL;
	return (const void *)(index->types + entry_of(index, id)->offset);
}

const struct btf_type *type_index_any_type(const struct type_index *index,
					   __u32 id)
{
	return type_index_type(
		index->base && id < index->first_id ? index->base : index, id);
}

const char *type_index_name(const struct type_index *index, __u32 offset)
{
	if (offset < index->first_name)
		return index->base->names + offset;
	offset -= index->first_name;
	return offset < index->names_size ? index->names + offset : "";
}

__u32 type_index_find(const struct type_index *index, const char *name,
		      unsigned int kind, __u32 previous)
{
	__u32 id = previous ? entry_of(index, previous)->next_id :
			      index->chains[chain_of(name)];

	for (; id; id = entry_of(index, id)->next_id) {
		const struct btf_type *type = type_index_type(index, id);

		if (btf_kind(type) == kind &&
		    !strcmp(type_index_name(index, type->name_off), name))
			break;
	}
	return id;
}
