/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_STORES_H
#define TRACE_STORES_H

/* What the sources for the running kernel's maple tree have in common. */

#include "trace/probe.h"

#define STORE_FUNCTION "mas_wr_store_entry"

void stores_read(struct probe *probe, struct recording *rec);

/* How many counted stores have no duration. */
uint64_t stores_untimed(struct probe *probe, struct recording *rec);

/* Makes a few hundred stores, through each caller that address spaces use. */
void stores_exercise(void);

#endif
