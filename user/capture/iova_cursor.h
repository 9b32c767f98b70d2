/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_IOVA_CURSOR_H
#define CAPTURE_IOVA_CURSOR_H

/*
 * Chooses where a replay's first search of the rbtree starts. The lowest held range will
 * not do: it may be a reserved window, which the kernel's cursor was never on, and a search
 * from there soon fails and walks the whole tree.
 *
 * Each returns a page from @first to @last that is not in @held, or 0 if there is none.
 * The search is to start just above it.
 */

#include "capture/contents.h"

uint64_t highest_free_page(const struct contents *held, uint64_t first,
			   uint64_t last);
/* The rbtree fills a domain from the top, so this is where it had most likely got to. */
uint64_t top_of_widest_gap(const struct contents *held, uint64_t first,
			   uint64_t last);

#endif
