// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/untraced.h"
#include "util/child.h"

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

int untraced_run(char *const command[], bool as_invoker, uint64_t *ns,
		 uint64_t *ops, struct error *err)
{
	struct child child = { .as_invoker = as_invoker };
	uint64_t start = now_ns();
	int ends[2], result;
	char line[512];
	FILE *output;

	if (pipe2(ends, O_CLOEXEC))
		return fail(err, "raise the limit (ulimit -n)",
			    "too many open files");
	child.output = ends[1];
	result = child_start(&child, command, err);
	close(ends[1]);
	output = must(fdopen(ends[0], "r"));
	*ns = *ops = 0;
	while (fgets(line, sizeof(line), output))
		add_result_line(line, ns, ops);
	fclose(output);
	if (result)
		return -1;
	if (child_wait(&child))
		return fail(err, "mend the command first",
			    "'%s' failed in its untraced run", command[0]);
	if (!*ops)
		*ns = now_ns() - start;
	return 0;
}
