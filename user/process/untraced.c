// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process/child.h"
#include "process/untraced.h"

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

int untraced_run(char *const command[], bool as_invoker, int input,
		 uint64_t *ns, uint64_t *ops, struct error *err)
{
	struct child child = { .as_invoker = as_invoker, .input = input };
	/* A pipe would stay open for as long as anything that it left running. */
	FILE *output = tmpfile();
	uint64_t start = now_ns(), elapsed;
	char line[512];
	int result;

	if (!output)
		return fail(err, "make room in /tmp",
			    "cannot keep the command's output (%s)",
			    strerror(errno));
	child.output = fileno(output);
	result = child_start(&child, command, err);
	if (!result && child_wait(&child))
		result = fail(err, "mend the command first",
			      "'%s' failed in its untraced run", command[0]);
	elapsed = now_ns() - start;
	*ns = *ops = 0;
	rewind(output);
	while (fgets(line, sizeof(line), output))
		add_result_line(line, ns, ops);
	fclose(output);
	if (!*ops)
		*ns = elapsed;
	return result;
}
