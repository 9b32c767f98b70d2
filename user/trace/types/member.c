// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/phrase.h"
#include "trace/types/member.h"

/* It looks through typedefs and qualifiers. */
static struct member member_at(const struct type_index *index, __u32 id,
			       __u32 offset)
{
	const struct btf_type *type = type_index_any_type(index, id);

	while (type && (btf_is_mod(type) || btf_is_typedef(type)))
		type = type_index_any_type(index, type->type);
	return (struct member){ index, type, offset };
}

static const struct btf_type *prototype_of(struct type_handle function)
{
	const struct btf_type *type =
		function.id ? type_index_any_type(function.index, function.id) :
			      NULL;

	return type ? type_index_any_type(function.index, type->type) : NULL;
}

struct member member_of_argument(struct type_handle function)
{
	const struct btf_type *prototype = prototype_of(function);

	if (!prototype || !btf_vlen(prototype))
		return (struct member){};
	return member_target(
		member_at(function.index, btf_params(prototype)->type, 0));
}

struct member member_of_result(struct type_handle function)
{
	const struct btf_type *prototype = prototype_of(function);

	if (!prototype)
		return (struct member){};
	return member_target(member_at(function.index, prototype->type, 0));
}

/* An engine gives its own name to a member that is called as one of its functions is. */
static bool is_named(const char *full_name, const char *name)
{
	const char *end = strstr(full_name, phrase("__%s", name));

	return !strcmp(end ? end + 2 : full_name, name);
}

struct member member_named(struct member parent, const char *name)
{
	if (!parent.type || !btf_is_composite(parent.type))
		return (struct member){};
	for (int i = 0; i < btf_vlen(parent.type); i++) {
		const struct btf_member *each = &btf_members(parent.type)[i];
		const char *its_name =
			type_index_name(parent.index, each->name_off);
		struct member found = member_at(
			parent.index, each->type,
			parent.offset +
				btf_member_bit_offset(parent.type, i) / 8);

		if (!*its_name)
			found = member_named(found, name);
		if (found.type && (!*its_name || is_named(its_name, name)))
			return found;
	}
	return (struct member){};
}

bool member_is_pointer(struct member member)
{
	return member.type && btf_is_ptr(member.type);
}

struct member member_target(struct member member)
{
	return member_is_pointer(member) ?
		       member_at(member.index, member.type->type, 0) :
		       member;
}

struct member member_element(struct member array)
{
	return member_length(array) ?
		       member_at(array.index, btf_array(array.type)->type,
				 array.offset) :
		       (struct member){};
}

__u32 member_size(struct member member)
{
	return member.type && btf_is_composite(member.type) ?
		       member.type->size :
		       0;
}

__u32 member_length(struct member array)
{
	return array.type && btf_is_array(array.type) ?
		       btf_array(array.type)->nelems :
		       0;
}
