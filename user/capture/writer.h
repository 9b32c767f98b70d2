/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_WRITER_H
#define CAPTURE_WRITER_H

/* A capture as text: a heading, any events, and an end. Each returns its bytes. */

#include <stdio.h>

#include "capture/event.h"

size_t capture_write_heading(FILE *out, const struct capture_origin *origin);
size_t capture_write_event(FILE *out, const struct capture_event *event);
/* A line for people, which a replay ignores. */
size_t capture_write_comment(FILE *out, const char *text);
size_t capture_write_end(FILE *out, enum capture_ending ending);

#endif
