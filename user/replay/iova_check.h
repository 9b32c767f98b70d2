/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_IOVA_CHECK_H
#define REPLAY_IOVA_CHECK_H

#include "capture/iova_steps.h"

/*
 * Checks each range that a play handed out: it is within its domain and its limit, as
 * aligned as was asked, and shares no page with another. Returns NULL, or a phrase of
 * what the allocator did, with the step's line in *@line.
 */
const char *iova_check(const struct iova_steps *steps,
		       const struct ms_iova_outcome outcomes[], uint32_t *line);

#endif
