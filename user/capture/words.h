/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_WORDS_H
#define CAPTURE_WORDS_H

/* The words of a capture, which its writer and its reader share. */

#include "capture/event.h"

#define CAPTURE_MAGIC "maplescope capture"
/* For a size: up to the last index, which no number of 64 bits may reach. */
#define CAPTURE_SIZE_TO_END "max"

extern const char *const capture_event_names[NR_CAPTURE_EVENT_KINDS];
extern const char *const capture_tree_kind_names[NR_CAPTURE_TREE_KINDS];
extern const char *const capture_path_names[NR_STORE_PATHS];

#endif
