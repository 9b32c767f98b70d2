/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_HOOKS_H
#define TRACE_PROBE_HOOKS_H

/*
 * The steps of the sources that use a carried engine's own tracepoints, where the
 * others in calls.h have a site for each function. See kmod/hook_keys.h.
 */

#include "trace/probe/calls.h"

/* For the open step. @kind is the middle part of the tracepoints' names. */
#define HOOKS_USE(probe, skel, kind) \
	hooks_use(probe, (skel)->progs.hook_begin, (skel)->progs.hook_end, kind)

void hooks_use(struct probe *probe, struct bpf_program *begin,
	       struct bpf_program *end, const char *kind);

#define HOOK_STEPS                                                   \
	.name = SOURCE_HOOK, .gives = "counts and times every call", \
	.probes_functions = true, .load = hooks_load, .attach = hooks_attach

int hooks_load(struct probe *probe, struct error *err);
/* It calibrates too. */
int hooks_attach(struct probe *probe, struct error *err);

#endif
