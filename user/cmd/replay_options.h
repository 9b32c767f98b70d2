/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_REPLAY_OPTIONS_H
#define CMD_REPLAY_OPTIONS_H

#include "cmd/verdict.h"
#include "replay/sources.h"

enum {
	ONLY_STORES,
	ONLY_CALLS
};

struct replay_options {
	struct strlist captures;
	struct source_request sources;
	const char *folder; /* or NULL */
	uint64_t runs; /* 0 for the default */
	int only; /* negative for all that a capture has */
	int allocator; /* its row in the table; negative for each */
	struct verdict_options verdict;
};

/* Returns -1 to go on, else the exit status. Free @options either way. */
int replay_options_parse(int argc, char **argv, struct replay_options *options);
void replay_options_free(struct replay_options *options);

#endif
