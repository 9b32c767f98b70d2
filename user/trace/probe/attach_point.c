// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include <bpf/bpf.h>

#include "base/phrase.h"
#include "trace/probe/attach_point.h"

#define TRACEPOINT_SECTION "tp_btf/"
/* libbpf leaves the kernel's BTF alone if it takes the target for another program. */
#define STAND_IN_FD 1

struct attach_point {
	const struct bpf_program *program;
	struct type_handle type;
};

/* libbpf gives its callbacks no pointer of ours. */
static const struct object *being_loaded;

static int fill_in_target(struct bpf_program *program,
			  struct bpf_prog_load_opts *options, long unused)
{
	for_each_in(point, being_loaded->attach_points,
		    being_loaded->nr_attach_points) {
		if (point->program == program) {
			options->attach_prog_fd = 0;
			options->attach_btf_id = point->type.id;
			options->attach_btf_obj_fd = point->type.module_fd;
			return 0;
		}
	}
	return -ESRCH;
}

static int attach(const struct bpf_program *program, long unused,
		  struct bpf_link **link)
{
	*link = bpf_program__attach_trace(program);
	return *link ? 0 : -errno;
}

void attach_points_take_over(void)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, steps,
		    .prog_prepare_load_fn = fill_in_target,
		    .prog_attach_fn = attach);
	static bool done;

	if (done)
		return;
	libbpf_register_prog_handler("fentry", BPF_PROG_TYPE_TRACING,
				     BPF_TRACE_FENTRY, &steps);
	libbpf_register_prog_handler("fexit", BPF_PROG_TYPE_TRACING,
				     BPF_TRACE_FEXIT, &steps);
	libbpf_register_prog_handler(TRACEPOINT_SECTION, BPF_PROG_TYPE_TRACING,
				     BPF_TRACE_RAW_TP, &steps);
	done = true;
}

static int add_point(struct object *object, struct bpf_program *program,
		     const char *name, unsigned int kind)
{
	struct type_handle type =
		kernel_types_find(object->session->types, name, kind);

	if (!type.id) {
		errno = ESRCH;
		return -1;
	}
	*APPEND(object->attach_points, object->nr_attach_points) =
		(struct attach_point){ program, type };
	return bpf_program__set_attach_target(program, STAND_IN_FD, NULL) ? -1 :
									    0;
}

int attach_point_set(struct object *object, struct bpf_program *program,
		     const char *function)
{
	return add_point(object, program, function, BTF_KIND_FUNC);
}

int attach_points_load(struct object *object)
{
	const size_t length = strlen(TRACEPOINT_SECTION);
	struct bpf_program *program;

	bpf_object__for_each_program(program, object->bpf) {
		const char *section = bpf_program__section_name(program);

		if (bpf_program__autoload(program) &&
		    !strncmp(section, TRACEPOINT_SECTION, length) &&
		    add_point(object, program,
			      phrase("btf_trace_%s", section + length),
			      BTF_KIND_TYPEDEF))
			return -1;
	}
	being_loaded = object;
	return bpf_object__load(object->bpf) ? -1 : 0;
}
