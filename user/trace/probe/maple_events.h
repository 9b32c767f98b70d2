/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_MAPLE_EVENTS_H
#define TRACE_PROBE_MAPLE_EVENTS_H

/* The maple tracepoints as perf events, which is how classic programs attach. */

#include <bpf/libbpf.h>

/* They need tracefs, and on Debian's kernels CAP_SYS_ADMIN. */
bool maple_events_allowed(void);

/* On every CPU. Returns NULL and sets errno. */
struct bpf_link *maple_event_attach(struct bpf_program *program,
				    const char *event);

#endif
