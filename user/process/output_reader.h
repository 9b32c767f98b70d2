/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_OUTPUT_READER_H
#define PROCESS_OUTPUT_READER_H

/*
 * Reads a command's standard output and standard error while it runs, in fixed
 * memory. They are pipes: a file would grow without bound, and "echo >/dev/stderr"
 * would empty it.
 */

#include "process/child.h"
#include "process/output.h"
#include "process/rate.h"

struct output_reader;

/*
 * Gives @child, which is not yet forked, the pipes. Its standard error still reaches
 * ours, and with @shows_output its standard output too goes where it would have.
 * @rate, unless it is NULL, is given every line.
 */
struct output_reader *output_reader_start(struct child *child,
					  bool shows_output,
					  struct rate_search *rate,
					  struct error *err);

/*
 * For when the command has ended. It frees @reader, and fills @output unless that
 * is NULL. What the command's orphans print later is passed on, but not kept.
 */
void output_reader_finish(struct output_reader *reader,
			  struct kept_output *output);

#endif
