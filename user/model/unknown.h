/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_UNKNOWN_H
#define MODEL_UNKNOWN_H

/*
 * Members that a newer maplescope wrote and this one does not know; see "Newer
 * recordings" in docs/format.md. A structure that keeps them owns a JSON object,
 * @unknown, which is NULL if there are none.
 */

#include "model/json.h"

/* The members of @object that are not among the words of @known. */
json_t *unknown_read(const json_t *object, const char *known);
void unknown_write(json_t *object, const json_t *unknown);
/* For two structures that are added up. */
void unknown_merge(json_t **into, const json_t *from);
/* Adds their names to a list for phrase_append(), until that fills a few lines. */
void unknown_list_names(const char **list, const json_t *unknown);

/*
 * For a member of @object that this version knows and an older one does not. If
 * that one merged the file, it listed the runs' values and did not add them up.
 */
bool unknown_is_listed(const json_t *object, const char *name);
/* A new array of those values, which leave *@unknown; or else of the member alone. */
json_t *unknown_take_values(json_t **unknown, const json_t *object,
			    const char *name);
/* The greatest of them, or 0 if there is none. */
uint64_t unknown_take_greatest(struct reader *reader, json_t **unknown,
			       const json_t *object, const char *name);

#endif
