/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_CALL_CAPTURER_H
#define TRACE_CAPTURE_CALL_CAPTURER_H

/* Captures the calls of the running kernel's iova.h, on every domain of the machine. */

#include "trace/capture/request.h"
#include "trace/session.h"

struct call_capturer;

/* Whether this machine has anything that could make such a call. */
bool machine_may_have_domains(const struct session *session);

struct call_capturer *call_capturer_create(struct session *session,
					   struct capture_request *request,
					   struct error *err);
/* Takes NULL too. */
void call_capturer_destroy(struct call_capturer *capturer);

void call_capturer_start(struct call_capturer *capturer);
/* Every few milliseconds, from one thread. */
void call_capturer_drain(struct call_capturer *capturer);
/* Once that thread has ended. */
void call_capturer_stop(struct call_capturer *capturer);
/* After that: writes all the calls. */
void call_capturer_write(struct call_capturer *capturer);

#endif
