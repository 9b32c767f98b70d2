// SPDX-License-Identifier: GPL-2.0-only
#include "replay/runs.h"

/* A cold cache or a slower moment stays within these. An interrupt does not. */
#define SLOWEST_FACTOR 3
#define SLOWEST_EXTRA_NS 1000

void runs_shuffle(struct runs *runs)
{
	for (size_t i = 0; i < runs->count; i++) {
		size_t other = random_next(&runs->random) % (i + 1);

		runs->order[i] = runs->order[other];
		runs->order[other] = i;
	}
}

size_t replace_interrupted(float *ns, size_t count, size_t stride)
{
	float least = ns[0], most = ns[0], limit, sum = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count * stride; i += stride) {
		least = MIN(least, ns[i]);
		most = MAX(most, ns[i]);
	}
	limit = SLOWEST_FACTOR * least + SLOWEST_EXTRA_NS;
	if (most <= limit)
		return 0;
	for (size_t i = 0; i < count * stride; i += stride) {
		sum += ns[i] <= limit ? ns[i] : 0;
		kept += ns[i] <= limit;
	}
	for (size_t i = 0; i < count * stride; i += stride)
		if (ns[i] > limit)
			ns[i] = sum / (float)kept;
	return count - kept;
}
