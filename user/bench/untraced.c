// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/untraced.h"

/* See bench_result(). */
static void add_result_line(const char *line, uint64_t *ns, uint64_t *ops)
{
	const char *figures = strstr(line, ": ");
	uint64_t count;
	char *end;

	if (!figures || !strstr(figures, " ops/s ("))
		return;
	count = strtoull(figures + 2, &end, 10);
	if (strncmp(end, " ops, ", 6) != 0)
		return;
	*ops += count;
	*ns += (uint64_t)(MAX(strtod(end + 6, NULL), 0) * (double)count);
}

int untraced_run(char *const command[], uint64_t *ns, uint64_t *ops,
		 struct error *err)
{
	posix_spawn_file_actions_t actions;
	uint64_t start = now_ns();
	int ends[2], status = 0, error;
	char line[512];
	FILE *output;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail(err, "raise the limit (ulimit -n)",
			    "too many open files");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	error = posix_spawnp(&pid, command[0], &actions, NULL, command,
			     environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	output = must(fdopen(ends[0], "r"));
	*ns = *ops = 0;
	while (fgets(line, sizeof(line), output))
		add_result_line(line, ns, ops);
	fclose(output);
	if (error)
		return fail(err, "check its name, its permissions and PATH",
			    "cannot run '%s' (%s)", command[0],
			    strerror(error));
	waitpid(pid, &status, 0);
	if (status)
		return fail(err, "mend the command first",
			    "'%s' failed in its untraced run", command[0]);
	if (!*ops)
		*ns = now_ns() - start;
	return 0;
}
