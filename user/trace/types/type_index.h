/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_TYPES_TYPE_INDEX_H
#define TRACE_TYPES_TYPE_INDEX_H

/*
 * Finds types in BTF where it lies. libbpf would copy the kernel's six megabytes
 * twice, and then go through all its types for each name.
 */

#include <bpf/btf.h>

#include "base/base.h"

struct type_index;

/*
 * @data must outlive the index. A module's types continue those of @base, which
 * is NULL for the kernel's. Returns NULL if the data is no BTF that we know.
 */
struct type_index *type_index_create(const void *data, size_t size,
				     const struct type_index *base);
void type_index_destroy(struct type_index *index);

/* One more than the highest id. */
__u32 type_index_end(const struct type_index *index);
/* NULL for an id that is not its own, such as 0, which is void. */
const struct btf_type *type_index_type(const struct type_index *index,
				       __u32 id);
/* The same, with the types of its base too. */
const struct btf_type *type_index_any_type(const struct type_index *index,
					   __u32 id);
const char *type_index_name(const struct type_index *index, __u32 offset);

/* The id of a type of its own, or 0. For a further one, give the last as @previous. */
__u32 type_index_find(const struct type_index *index, const char *name,
		      unsigned int kind, __u32 previous);

#endif
