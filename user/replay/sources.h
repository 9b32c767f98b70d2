/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_SOURCES_H
#define REPLAY_SOURCES_H

/* Has scripts/build-players compile the sides of a replay. */

#include "base/strlist.h"
#include "process/script.h"

struct source_request {
	struct strlist trees, patches, headers;
	bool validates;
	bool of_allocators; /* for IOVA calls, and not for stores */
};

/* One side, compiled. The strings are phrases. */
struct built_source {
	const char *title; /* "Linux 7.3.8 with my.patch" */
	/* Their files. For IOVA calls, both are a folder with a player for each allocator. */
	const char *player, *checker;
	bool validates;
};

/* Starts @script, which goes on to sources_finish() or to script_cancel(). */
int sources_start(const struct source_request *request, struct child *script,
		  struct error *err);
/*
 * Sets *@sources to an array, which the caller frees. Returns the script's exit
 * status: if it fails, it has said why.
 */
int sources_finish(const struct source_request *request, struct child *script,
		   struct built_source **sources, size_t *count);

#endif
