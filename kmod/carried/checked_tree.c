// SPDX-License-Identifier: GPL-2.0-only
/* A second copy of the tree, for its own test: validation would distort the first. */

#define MS_CHECKED
#include "kmod/carried/tree.c"
