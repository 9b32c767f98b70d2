// SPDX-License-Identifier: GPL-2.0-only
/* Finds out whether this kernel can preempt a raw tracepoint program. */

#include "bpf/base.h"

/*
 * A program's task must stay on its CPU. So where migration has not been
 * disabled, preemption has.
 */
SEC("raw_tp/ma_read")
int try_raw_program(void *ctx)
{
	struct task_struct *current = bpf_get_current_task_btf();

	if (bpf_core_field_exists(current->migration_disabled) &&
	    !current->migration_disabled)
		shared.raw_programs_are_atomic = true;
	return 0;
}
