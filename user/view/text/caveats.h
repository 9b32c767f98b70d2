/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_CAVEATS_H
#define VIEW_TEXT_CAVEATS_H

/* What a recording could not measure, as notes under its tables. */

#include "model/recording.h"
#include "view/table.h"

void caveats_print(FILE *out, enum markup markup, const struct recording *rec);

#endif
