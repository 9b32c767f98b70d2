/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_CALL_HISTORY_H
#define TRACE_CAPTURE_CALL_HISTORY_H

#include "trace/capture/call_log.h"
#include "trace/capture/request.h"

/*
 * Writes the log as lines of the capture, and counts into the request's summary. Whatever
 * was lost, they can be replayed: each free has its range, and no two ranges have one name.
 */
void call_history_write(struct capture_request *request,
			const struct call_log *log);

#endif
