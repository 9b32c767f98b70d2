/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_CULPRITS_H
#define VIEW_TEXT_CULPRITS_H

/* Stacks, processes and slow events, for reading. */

#include "model/recording.h"
#include "view/table.h"

void stacks_print(FILE *out, const struct recording *rec);
void processes_print(FILE *out, enum markup markup,
		     const struct recording *rec);
void slow_events_print(FILE *out, enum markup markup,
		       const struct recording *rec);

#endif
