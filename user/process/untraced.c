// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/phrase.h"
#include "files/invoker.h"
#include "process/supervisor.h"
#include "process/untraced.h"

#define RESULTS_VARIABLE "MAPLESCOPE_RESULTS"
#define RESULTS_TEMPLATE "/tmp/maplescope-results.XXXXXX"

/* It has a name, as a descriptor would be closed by many a program in between. */
static char results_path[sizeof(RESULTS_TEMPLATE)];

/* It allocates nothing, so that the workload's heap stays as in the traced run. */
void untraced_add_result(uint64_t ops, uint64_t ns)
{
	const char *path = getenv(RESULTS_VARIABLE);
	char line[48];
	int fd, length;

	if (!path)
		return;
	length = snprintf(line, sizeof(line), "%" PRIu64 " %" PRIu64 "\n", ops,
			  ns);
	fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	/* The file is gone if the command has ended and left us running. */
	if (fd < 0 ? errno != ENOENT : write(fd, line, length) != length)
		notice("cannot add the result to %s (%s), so the recording will lack it",
		       path, strerror(errno));
	if (fd >= 0)
		close(fd);
}

static void sum_results_and_close(int fd, struct untraced_speed *speed)
{
	FILE *results = must(fdopen(fd, "r"));
	char line[48], *rest;

	*speed = (struct untraced_speed){};
	while (fgets(line, sizeof(line), results)) {
		speed->ops += strtoull(line, &rest, 10);
		speed->ns += strtoull(rest, NULL, 10);
	}
	fclose(results);
}

/* The user would take the command's run time for a rate that has gone astray. */
static void warn_if_bench_ran(FILE *output)
{
	char line[256];

	rewind(output);
	while (fgets(line, sizeof(line), output)) {
		if (strstr(line, " ops/s (") && strstr(line, " clock)\n")) {
			notice("warning: the rate of 'maplescope bench' did not arrive, so the whole command is timed; let it run as this user, with " RESULTS_VARIABLE
			       " in its environment");
			return;
		}
	}
}

static void remove_results_and_die(int number)
{
	unlink(results_path);
	signal(number, SIG_DFL);
	raise(number);
}

static void handle_stop_signals(void (*handler)(int))
{
	sigset_t signals = stop_signals();

	for (int number = 1; number < NSIG; number++)
		if (sigismember(&signals, number) == 1)
			signal(number, handler);
}

int untraced_run(struct child *child, char *const command[],
		 struct untraced_speed *speed, struct error *err)
{
	/* Not /dev/null, for which programs such as grep skip their work. */
	FILE *output = tmpfile();
	uint64_t start, elapsed;
	int fd, status;

	memcpy(results_path, RESULTS_TEMPLATE, sizeof(results_path));
	handle_stop_signals(remove_results_and_die);
	fd = output ? mkostemp(results_path, O_CLOEXEC) : -1;
	if (fd < 0)
		return fail(err, "make room in /tmp",
			    "cannot keep the command's output (%s)",
			    strerror(errno));
	if (child->as_invoker)
		invoker_give(fd);
	child->output = fileno(output);
	child->variable = phrase(RESULTS_VARIABLE "=%s", results_path);

	start = now_ns();
	status = child_run(child, command, err);
	elapsed = now_ns() - start;

	unlink(results_path);
	handle_stop_signals(SIG_DFL);
	sum_results_and_close(fd, speed);
	if (!speed->ops) {
		speed->ns = elapsed;
		warn_if_bench_ran(output);
	}
	fclose(output);
	if (status > 0)
		return fail(err, "mend the command first",
			    "'%s' failed in its untraced run", command[0]);
	return status;
}
