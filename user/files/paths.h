/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FILES_PATHS_H
#define FILES_PATHS_H

/* This program's own file, as at the first call: it may be replaced later. */
const char *own_path(void);

/* Where the scripts keep what they fetch and build. It is a phrase. */
const char *cache_path(void);

#endif
