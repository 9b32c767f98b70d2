/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_ATTACH_POINT_H
#define TRACE_PROBE_ATTACH_POINT_H

/*
 * An fentry, fexit or tp_btf program is loaded for one function or tracepoint,
 * which it names by BTF id. We look those up, because libbpf would read all the
 * kernel's BTF again for each object, and search it for each program.
 */

#include "trace/probe/object.h"

/* Before any object is opened. */
void attach_points_take_over(void);

/* Before the load: has the program loaded for @function. Returns -1 and sets errno. */
int attach_point_set(struct object *object, struct bpf_program *program,
		     const char *function);

/* bpf_object__load(), with the attach points that are set, and those of tp_btf programs. */
int attach_points_load(struct object *object);

#endif
