// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "capture/writer.h"
#include "trace/capture/transcript.h"

/* For one more line and the end. */
#define RESERVE 256
/* So that the heading fits within the least limit. */
#define MAX_COMMAND_SIZE 512

void transcript_begin(struct capture_request *request,
		      const struct capture_origin *origin)
{
	struct capture_origin shortened = *origin;

	if (origin->command)
		shortened.command = strndupa(origin->command, MAX_COMMAND_SIZE);
	request->summary = (struct capture_summary){
		.bytes = capture_write_heading(request->out, &shortened)
	};
}

static bool has_room(struct capture_request *request)
{
	struct capture_summary *summary = &request->summary;

	summary->is_full |= summary->bytes + RESERVE > request->limit;
	return !summary->is_full;
}

void transcript_add(struct capture_request *request,
		    const struct capture_event *event)
{
	struct capture_summary *summary = &request->summary;

	if (!has_room(request))
		return;
	summary->bytes += capture_write_event(request->out, event);
	summary->stores += event->kind == CAPTURE_SET ||
			   event->kind == CAPTURE_CLEAR;
	summary->trees += event->kind == CAPTURE_NEW ||
			  event->kind == CAPTURE_COPY;
}

void transcript_comment(struct capture_request *request, const char *text)
{
	if (has_room(request))
		request->summary.bytes +=
			capture_write_comment(request->out, text);
}

void transcript_end(struct capture_request *request)
{
	request->summary.bytes += capture_write_end(
		request->out,
		request->summary.is_full ? CAPTURE_FULL : CAPTURE_WHOLE);
}
