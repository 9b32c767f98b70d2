/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_TRANSCRIPT_H
#define TRACE_CAPTURE_TRANSCRIPT_H

/* Writes a capture's lines until it is full, and counts them into the request's summary. */

#include "capture/event.h"
#include "capture/iova_event.h"
#include "trace/capture/request.h"

void transcript_begin(struct capture_request *request,
		      const struct capture_origin *origin);
void transcript_add(struct capture_request *request,
		    const struct capture_event *event);
/* @text is short: a line has at most 200 bytes. */
void transcript_comment(struct capture_request *request, const char *text);
/* IOVA calls come after the stores, and get what room those have left. */
void transcript_add_call(struct capture_request *request,
			 const struct iova_event *event);
/* @is_full if there were more calls than were offered. */
void transcript_end_calls(struct capture_request *request, uint64_t lost,
			  bool is_full);
void transcript_end(struct capture_request *request);

#endif
