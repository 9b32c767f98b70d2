/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_HEADLINE_H
#define VIEW_TEXT_HEADLINE_H

#include "model/recording.h"

/* What a recording's page leads with. */
const char *recording_headline(const struct recording *rec);

#endif
