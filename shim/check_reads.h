/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_CHECK_READS_H
#define SHIM_CHECK_READS_H

#include "shim/player.h"

/*
 * Makes the kinds of read that will be timed, on a tree whose contents are right, and
 * stops the program at a wrong answer. Otherwise a broken read could pass for a quick one.
 */
void check_reads(uint32_t tree, size_t nr_ranges, bool tracks_gaps,
		 struct progress *progress);

#endif
