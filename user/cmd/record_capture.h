/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_RECORD_CAPTURE_H
#define CMD_RECORD_CAPTURE_H

/* The file of "record --capture", and what is said about it. */

#include "cmd/record_options.h"

struct capture_file;

/* Fails now if it could not be written later. Points @options->trace.capture at it. */
struct capture_file *capture_file_open(struct record_options *options,
				       struct error *err);
/* Once the tracer has stopped: puts the file in place. */
int capture_file_commit(struct capture_file *file, struct error *err);
/* After that: says on standard error what it holds, and what it lacks. */
void capture_file_describe(const struct capture_file *file);
/* Once the tracer is destroyed. Takes NULL too. */
void capture_file_close(struct capture_file *file);

#endif
