/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_CAVEATS_H
#define VIEW_TEXT_CAVEATS_H

/* What a recording could not measure, as sentences that every view shows. */

#include "model/recording.h"

/* Calls @say for each limit, loss and note. */
void caveats_tell(const struct recording *rec,
		  void (*say)(void *context, const char *sentence),
		  void *context);

#endif
