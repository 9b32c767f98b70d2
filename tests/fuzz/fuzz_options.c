// SPDX-License-Identifier: GPL-2.0-only
/* An input is a command line, with a word on each line. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
#include "bench/bench.h"
#include "cmd/cmd.h"
#include "cmd/record_options.h"
#include "cmd/replay_options.h"
#include "process/script.h"
#include "process/supervisor.h"
#include "tests/fuzz/fuzz.h"

#define MAX_WORDS 64

/* These are in place of process/script.c and supervisor.c, so that nothing is run. */
int script_exec(const char *name, const struct script_option options[],
		char *const args[], struct error *err)
{
	return fail(err, "", "%s", name);
}

int script_read(const char *name, const struct script_option options[],
		char *const args[], const char **output, struct error *err)
{
	abort();
}

int supervisor_start(const char *scratch_folder)
{
	return -1;
}

sigset_t stop_signals(void)
{
	abort();
}

/* The linker puts this in place of folder_make(), so that nothing is made. */
int __wrap_folder_make(const char *path, struct error *err);
int __wrap_folder_make(const char *path, struct error *err)
{
	return 0;
}

static void parse_record(int argc, char **argv)
{
	struct record_options options;

	if (record_options_parse(argc, argv, NULL, &options) >= 0)
		return;
	assert(options.trace.fraction >= 0 && options.trace.fraction < 1);
	assert(!options.interval_ns || options.interval_ns >= 10000000);
	assert(options.command || options.trace.target.kind != TARGET_COMMAND);
}

static void parse_replay(int argc, char **argv)
{
	struct replay_options options;

	if (replay_options_parse(argc, argv, &options) < 0)
		assert(options.captures.count && options.sources.trees.count);
	replay_options_free(&options);
}

static void parse_params(char **values)
{
	struct bench bench = {};
	struct error err;

	for (; *values; values++)
		for (enum param param = 0; param < NR_PARAMS; param++)
			param_set(&bench, param, *values, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = must(strndup((const char *)data, size)), *rest = text;
	char *argv[MAX_WORDS + 1] = {};
	int argc = 0;

	do
		argv[argc++] = strsep(&rest, "\n");
	while (rest && argc < MAX_WORDS);
	optind = 0;
	if (!strcmp(text, "record"))
		parse_record(argc, argv);
	else if (!strcmp(text, "replay"))
		parse_replay(argc, argv);
	else if (!strcmp(text, "vm"))
		cmd_vm(argc, argv);
	else if (!strcmp(text, "ab"))
		cmd_ab(argc, argv);
	else if (!strcmp(text, "carry"))
		cmd_carry(argc, argv);
	else
		parse_params(argv + 1);
	phrases_free();
	free(text);
	return 0;
}
