// SPDX-License-Identifier: GPL-2.0-only
/* dup_mmap(): fork's copy of an address space. */
#include <inttypes.h>

#include "bpf/vma_ops.h"
#include "ops/rows.h"
#include "trace/probe/fork_cost.h"
#include "trace/source/function.h"

#include "dup_mmap.skel.h"

static int open_programs(struct probe *probe, struct error *err)
{
	struct dup_mmap_bpf *skel = FUNCTION_OPEN(probe, dup_mmap, err);
	const char *function = probe->op->function;

	if (!skel)
		return -1;
	program_enable(skel->progs.own_height);
	if (kernel_types_find(probe->session->types, function, BTF_KIND_FUNC)
		    .id) {
		calls_add_site(probe, PROGRAMS_OF(skel, function), function);
		return 0;
	}
	/* It is inlined, as in 6.12; see bpf/dup_mmap.bpf.c. */
	calls_add_span(probe, ENTRY_PROGRAMS_OF(skel, copy_start),
		       "uprobe_start_dup_mmap",
		       ENTRY_PROGRAMS_OF(skel, copy_end),
		       "uprobe_end_dup_mmap");
	calls_add_mark(probe, ENTRY_PROGRAMS_OF(skel, teardown),
		       exit_mmap_operation.function);
	return 0;
}

static const struct op_sources sources = {
	.title = "copies of address spaces",
	FUNCTION_SOURCE_LISTS,
	.open_function = open_programs,
	.measure_bare = fork_cost_measure_bare,
	.measure_probed = fork_cost_measure_probed,
};

static const struct op_tree trees[] = {
	{ "vma", "Copies of address spaces (vma)", .is_address_space = true },
	{},
};

const struct op_path outcome_paths[] = {
	[OUTCOME_OK] = { .name = "ok" },
	[OUTCOME_FAILED] = { .name = "failed" },
	[OUTCOME_UNKNOWN] = { .name = UNKNOWN_PATH },
	{},
};

const char *describe_address_space(struct session *session,
				   const uint64_t *args)
{
	return phrase("%" PRIu64 " VMAs", args[ARG_VMAS]);
}

/* It is in no total, because its time includes that of its stores. */
const struct operation dup_mmap_operation = {
	.name = "dup_mmap",
	.function = "dup_mmap",
	.trees = trees,
	.paths = outcome_paths,
	.on_request = true,
	.unknown_means_missed = true,
	.sources = &sources,
	.describe_arguments = describe_address_space,
};
