// SPDX-License-Identifier: GPL-2.0-only
#include "replay/iova_failures.h"
#include "replay/iova_check.h"

struct lone_failures iova_lone_failures(const struct iova_steps *steps,
					const struct contender *side,
					const struct contender *other)
{
	struct lone_failures failures = {};

	for (uint32_t i = 0; i < steps->count; i++) {
		if (!MS_IOVA_IS_ALLOC(steps->all[i].action) ||
		    side->outcomes[i].pfn || !other->outcomes[i].pfn)
			continue;
		if (failures.count++)
			continue;
		failures.first_line = steps->all[i].line;
		failures.first_fits =
			iova_request_fits(steps, side->outcomes, i);
	}
	return failures;
}
