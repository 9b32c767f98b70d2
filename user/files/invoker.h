/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FILES_INVOKER_H
#define FILES_INVOKER_H

/* The user who ran this program through sudo. */

#include <sys/types.h>

#include "base/error.h"

struct invoker {
	uid_t uid;
	gid_t gid;
};

/* NULL unless this is root, by way of sudo, for someone else. */
const struct invoker *invoker(void);

/* Whether it is root, this user, or that one. */
bool is_trusted(uid_t owner);

/* Makes the open file theirs, if there is one and the file system can. */
void invoker_give(int fd);

/* Takes their ids, groups and home, for good. Returns -1 with errno. */
int invoker_become(void);

#endif
