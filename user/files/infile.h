/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FILES_INFILE_H
#define FILES_INFILE_H

/* The content of a file that is plain, or compressed with gzip, xz or zstd. */

#include <sys/types.h>

#include "base/error.h"

struct infile;

/* Reads on from where @fd stands, and never closes it. @name is for errors. */
struct infile *infile_open(int fd, const char *name, struct error *err);
void infile_close(struct infile *file);

/* Fills @buffer unless the content ends first. Returns the bytes read, or -1. */
ssize_t infile_read(struct infile *file, void *buffer, size_t size,
		    struct error *err);

/* A phrase of all that is left to read, as it is. It is "" after an error. */
const char *read_text_and_close(int fd);
/* The same for a small file, by name. NULL if it cannot be opened. */
const char *read_text(const char *path);

#endif
