/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FILES_OUTFILE_H
#define FILES_OUTFILE_H

#include <stdio.h>

#include "base/error.h"

/* A file that appears whole or not at all. */
struct outfile;

/*
 * Fails now if @path could not be written later. Changes nothing at @path.
 * NULL and "-" stand for standard output.
 */
struct outfile *outfile_open(const char *path, struct error *err);
/* The same for a file that only its owner may read, whatever it replaces. */
struct outfile *outfile_open_private(const char *path, struct error *err);
FILE *outfile_stream(struct outfile *file);

/* Both free @file. After a failure, an earlier file at the path is intact. */
int outfile_commit(struct outfile *file, struct error *err);
void outfile_discard(struct outfile *file);

/* Whether @path could be written now. */
int outfile_check(const char *path, struct error *err);

bool is_same_file(const char *a, const char *b);
/* The same, also if they have yet to be made. */
bool is_same_destination(const char *a, const char *b);
/* Whether what is written there would mix with what is printed. */
bool is_standard_output(const char *path);
/* Whether a write to standard output has failed because its reader has gone. */
bool stdout_reader_left(void);

#endif
