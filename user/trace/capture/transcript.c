// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "capture/iova_line.h"
#include "capture/writer.h"
#include "trace/capture/transcript.h"

/* For one more line and those that end the capture. */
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

void transcript_add_call(struct capture_request *request,
			 const struct iova_event *event)
{
	struct capture_summary *summary = &request->summary;
	struct call_summary *calls = &summary->calls;

	calls->is_full |= summary->bytes + RESERVE > request->limit;
	if (calls->is_full)
		return;
	summary->bytes += iova_event_write(request->out, event);
	calls->count += event->kind >= IOVA_ALLOC &&
			event->kind <= IOVA_FREE_FAST;
	calls->domains += event->kind == IOVA_DOMAIN;
	calls->held_ranges += event->kind == IOVA_HELD;
	calls->partial_domains += event->is_partial;
}

void transcript_end_calls(struct capture_request *request, uint64_t lost,
			  bool is_full)
{
	struct capture_summary *summary = &request->summary;

	summary->calls.lost = lost;
	summary->calls.is_full |= is_full;
	if (lost)
		summary->bytes += iova_event_write(
			request->out,
			&(struct iova_event){ .kind = IOVA_CALLS_LOST,
					      .count = lost });
	if (summary->calls.is_full)
		summary->bytes += iova_event_write(
			request->out,
			&(struct iova_event){ .kind = IOVA_CALLS_FULL });
}

void transcript_end(struct capture_request *request)
{
	request->summary.bytes += capture_write_end(
		request->out,
		request->summary.is_full ? CAPTURE_FULL : CAPTURE_WHOLE);
}
