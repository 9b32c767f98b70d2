/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_SOURCES_H
#define REPLAY_SOURCES_H

/* Has scripts/build-players compile the sides of a replay. */

#include "base/error.h"
#include "base/strlist.h"

struct source_request {
	struct strlist trees, patches, headers;
	bool validates;
};

/* One side, compiled. The strings are phrases. */
struct built_source {
	const char *title; /* "Linux 7.3.8 with my.patch" */
	const char *player, *checker; /* their files */
	bool validates;
};

/*
 * Sets *@sources to an array, which the caller frees. Returns -1 if the script cannot
 * be run, else its exit status: if it fails, it has said why.
 */
int sources_build(const struct source_request *request,
		  struct built_source **sources, size_t *count,
		  struct error *err);

#endif
