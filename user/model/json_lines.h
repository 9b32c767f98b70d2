/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_JSON_LINES_H
#define MODEL_JSON_LINES_H

/* JSON in lines that survive a mail, which may break any of over 998 bytes. */

#include <jansson.h>
#include <stdio.h>

/*
 * JSON cannot break a string. One that is too long for a line is abbreviated in
 * @root, and written in pieces under the member "long_texts".
 */
void json_write_lines(FILE *out, json_t *root);

/* Puts the whole strings back in place of their abbreviations. */
void json_restore_long_texts(json_t *root);

#endif
