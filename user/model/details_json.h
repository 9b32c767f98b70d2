/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_DETAILS_JSON_H
#define MODEL_DETAILS_JSON_H

/* What details_json.c and domain_json.c have in common. */

#include "model/recording_json.h"

#define MAX_ITEMS (1 << 20)

/* A 64-bit member of a structure. Lists of these end with an empty one. */
struct field {
	const char *name;
	size_t offset;
};

#define FIELD(type, member)                            \
	{                                              \
#member, offsetof(struct type, member) \
	}

/* Returns @object. */
json_t *set_fields(json_t *object, const struct field *field, const void *from);
void get_fields(struct reader *reader, const json_t *object,
		const struct field *field, void *into);
/* Appends an object with @key, if there is one, and the fields of @from. */
json_t *add_item(json_t *array, const struct series_key *key,
		 const struct field *field, const void *from);
/* The key of one of @rec's series. */
void get_key(struct reader *reader, const json_t *item,
	     const struct recording *rec, struct series_key *key);

void set_stack(json_t *item, const struct call_stack *stack);
void get_stack(struct reader *reader, const json_t *item,
	       struct call_stack *stack);

json_t *domains_to_json(const struct details *details);
void domains_from_json(struct reader *reader, const json_t *root,
		       struct recording *rec);

#endif
