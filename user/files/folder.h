/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FILES_FOLDER_H
#define FILES_FOLDER_H

/* Folders to write in, reached by no link that another user could have planted. */

#include "base/error.h"

/* An O_PATH descriptor, or -1 with errno: EMLINK for another user's link. */
int folder_open(const char *path);

/* Makes it unless it is there. It may not itself be a link. */
int folder_make(const char *path, struct error *err);

/* Fails for the errno that writing to @path gave. */
int cannot_write(const char *path, struct error *err);

/* Fails because @path is a link. */
int refuse_link(const char *path, struct error *err);

bool is_on_procfs(int fd);

#endif
