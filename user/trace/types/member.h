/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_TYPES_MEMBER_H
#define TRACE_TYPES_MEMBER_H

/* Follows a function's types to the members of their structures, to learn their offsets. */

#include "trace/types/kernel_types.h"

/* A step that finds nothing gives one with no type, and so does every step from that. */
struct member {
	const struct type_index *index;
	const struct btf_type *type;
	__u32 offset; /* from the start of what the last pointer led to */
};

/* What the function's first argument points to, and what its result does. */
struct member member_of_argument(struct type_handle function);
struct member member_of_result(struct type_handle function);

/* @name may be within an unnamed structure or union. */
struct member member_named(struct member parent, const char *name);
/* What a pointer points to; any other member is left as it is. */
struct member member_target(struct member member);
/* The first element of an array. */
struct member member_element(struct member array);

bool member_is_pointer(struct member member);
/* The size of a structure, and the length of an array; or 0. */
__u32 member_size(struct member member);
__u32 member_length(struct member array);

#endif
