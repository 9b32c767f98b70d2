// SPDX-License-Identifier: GPL-2.0-only
/* Fires the engine's tracepoints. */

#include <linux/trace_events.h>
#include <linux/perf_event.h>

#include "kmod/engine/hooks.h"

#define CREATE_TRACE_POINTS
#include "kmod/carried/hook_events.h"

/*
 * The kernel skips a program that is already running on the CPU. With interrupts
 * off, neither a handler nor another task can get there.
 */
#define FIRE(name, ...)                                     \
	do {                                                \
		unsigned long flags;                        \
                                                            \
		local_irq_save(flags);                      \
		__PASTE(trace_, MS_OWN(name))(__VA_ARGS__); \
		local_irq_restore(flags);                   \
	} while (0)

noinline notrace void ms_hook_store_begin(unsigned long sp, unsigned int what,
					  const void *wr_mas,
					  unsigned long zero,
					  unsigned long zero_too)
{
	FIRE(store_begin, sp, what, wr_mas, zero, zero_too);
}

noinline notrace void ms_hook_store_end(unsigned long sp, unsigned int what,
					unsigned long zero)
{
	FIRE(store_end, sp, what, zero);
}

noinline notrace void ms_hook_iova_begin(unsigned long sp, unsigned int what,
					 const void *domain, unsigned long size,
					 unsigned long limit)
{
	FIRE(iova_begin, sp, what, domain, size, limit);
}

noinline notrace void ms_hook_iova_end(unsigned long sp, unsigned int what,
				       unsigned long result)
{
	FIRE(iova_end, sp, what, result);
}

static notrace MS_PROBED bool do_nothing(void)
{
	return true;
}

void ms_hook_nothing(void)
{
	if (ms_is_hooked(store))
		MS_BETWEEN_HOOKS(store, MS_WHAT_NOTHING, do_nothing(), NULL, 0,
				 0);
	if (ms_is_hooked(iova))
		MS_BETWEEN_HOOKS(iova, MS_WHAT_NOTHING, do_nothing(), NULL, 0,
				 0);
}
