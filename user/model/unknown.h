/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_UNKNOWN_H
#define MODEL_UNKNOWN_H

/*
 * Members that a newer maplescope wrote and this one does not know; see "Newer
 * recordings" in docs/format.md. A structure that keeps them owns a JSON object,
 * @unknown, which is NULL if there are none.
 */

#include <jansson.h>

/* The members of @object that are not among the words of @known. */
json_t *unknown_read(const json_t *object, const char *known);
void unknown_write(json_t *object, const json_t *unknown);
/* For two structures that are added up. */
void unknown_merge(json_t **into, const json_t *from);
/* Adds their names to a list for phrase_append(), until that fills a few lines. */
void unknown_list_names(const char **list, const json_t *unknown);

#endif
