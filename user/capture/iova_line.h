/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_IOVA_LINE_H
#define CAPTURE_IOVA_LINE_H

/* The text of an IOVA event, both ways. A failure's cause does not say where it is. */

#include <stdio.h>

#include "base/error.h"
#include "capture/iova_event.h"

/* The kind of a line that starts with @keyword, or -1 if it is no IOVA event. */
int iova_event_kind_named(const char *keyword);
const char *iova_event_name(enum iova_event_kind kind);

/* @rest is what follows the line's first word. */
int iova_event_parse(enum iova_event_kind kind, char *rest,
		     struct iova_event *event, struct error *err);

/* Returns its bytes. A failure stays in the stream, for whoever closes it. */
size_t iova_event_write(FILE *out, const struct iova_event *event);

#endif
