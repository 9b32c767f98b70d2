/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PREEMPTION_H
#define TRACE_PREEMPTION_H

#include <stdbool.h>

/*
 * Whether the kernel's own code, and so an fentry program, can be preempted. Its
 * CPU then skips the program until that task runs again. This only chooses among
 * probes: what a probe misses is counted whatever it says.
 */
bool kernel_is_preemptible(void);

#endif
