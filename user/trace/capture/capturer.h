/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_CAPTURER_H
#define TRACE_CAPTURE_CAPTURER_H

/* Writes one capture, on threads of its own, while the probes count. */

#include "trace/capture/request.h"
#include "trace/probe/probe.h"

struct capturer;

/*
 * @probe is that of the running kernel's stores. It is NULL if --engine has left the
 * kernel out, and then only the module's workloads are captured. The request says
 * whether it wants stores at all.
 */
struct capturer *capturer_create(struct session *session, struct probe *probe,
				 const struct trace_options *options,
				 struct error *err);
/* Before @probe is destroyed. Takes NULL too. */
void capturer_destroy(struct capturer *capturer);

/* Just before counting starts. */
void capturer_start(struct capturer *capturer);
/* Just after it stops: writes the rest, and completes the request's summary. */
void capturer_stop(struct capturer *capturer);

#endif
