// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "shim/check_reads.h"
#include "shim/kernel.h"

#define PLACES 64

static const struct player *const player = &maplescope_player;

static void keep_range(void *context, const struct range *range)
{
	struct range **next = context;

	*(*next)++ = *range;
}

/* Any room will do that lies below the range at @place, as a patch may choose another. */
static bool is_right_room(const struct range *ranges, size_t place,
			  uint64_t size, uint64_t found)
{
	for (size_t i = 0; i <= place; i++) {
		uint64_t gap_start = i ? ranges[i - 1].last + 1 : 0;

		if (ranges[i].first - gap_start < size)
			continue;
		if (found == NO_ROOM)
			return false;
		if (found >= gap_start && found <= ranges[i].first - size)
			return true;
	}
	return found == NO_ROOM;
}

void check_reads(uint32_t tree, size_t nr_ranges, bool tracks_gaps,
		 struct progress *progress)
{
	struct range *ranges = calloc(nr_ranges, sizeof(*ranges)),
		     *next = ranges;

	if (!ranges)
		shim_fault("a lack of memory on this machine", NULL, 0);
	player->visit(tree, keep_range, &next);
	progress->is_reading = true;
	for (size_t i = 0; i < PLACES; i++) {
		size_t place = i * nr_ranges / PLACES;
		const struct range *other = &ranges[nr_ranges - 1 - place];
		struct read read = { ranges[place].last,
				     max(other->last - other->first + 1, 1) };

		if (player->read(tree, READ_LOOKUP, &read, 1) !=
		    ranges[place].entry)
			shim_fault("a wrong answer from mas_walk()", NULL, 0);
		if (player->read(tree, READ_ITERATION, &read, 1) !=
		    ranges[place].entry)
			shim_fault("a wrong answer from mas_find()", NULL, 0);
		if (tracks_gaps &&
		    !is_right_room(ranges, place, read.size,
				   player->read(tree, READ_GAP_SEARCH, &read,
						1)))
			shim_fault("a wrong answer from mas_empty_area_rev()",
				   NULL, 0);
		progress->beats++;
	}
	progress->is_reading = false;
	free(ranges);
}
