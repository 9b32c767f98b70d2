/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_SHAPE_H
#define KMOD_SHAPE_H

/* How a tree's ranges are laid out in nodes. A tree with no node has zeros. */
struct ms_shape {
	unsigned long nodes;
	/* A gap between ranges uses a slot too, as do those at either end. */
	unsigned long leaf_slots, leaf_slots_used;
	unsigned long height;
};

#endif
