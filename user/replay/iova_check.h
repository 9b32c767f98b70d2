/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_IOVA_CHECK_H
#define REPLAY_IOVA_CHECK_H

/* Checks what came of a play against a model of each domain's pages. */

#include "capture/iova_steps.h"

struct iova_fault {
	const char *
		what; /* a phrase of what the allocator did; NULL if all is well */
	uint32_t line;
	/* If not 0, the allocator is not to blame: this line reserved pages that a range had. */
	uint32_t line_of_reserve;
};

/*
 * Each range that was handed out must be within its domain and its limit, as aligned as was
 * asked, and share no page with another.
 */
struct iova_fault iova_check(const struct iova_steps *steps,
			     const struct ms_iova_outcome outcomes[]);

/* Whether the allocation of step @index surely had room, whatever the cache held. */
bool iova_request_fits(const struct iova_steps *steps,
		       const struct ms_iova_outcome outcomes[], uint32_t index);

#endif
