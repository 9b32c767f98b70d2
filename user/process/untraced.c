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
#include "process/cpu_usage.h"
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

static void sum_results_and_close(int fd, struct untraced_result *result)
{
	FILE *results = must(fdopen(fd, "r"));
	uint64_t ns = 0;
	char line[48], *rest;

	while (fgets(line, sizeof(line), results)) {
		result->ops += strtoull(line, &rest, 10);
		ns += strtoull(rest, NULL, 10);
	}
	fclose(results);
	if (result->ops)
		result->ns = ns;
}

/* The user would take the command's run time for a rate that has gone astray. */
static void warn_if_bench_ran(const struct strlist *lines)
{
	for_each_in(line, lines->items, lines->count) {
		if (strstr(*line, " ops/s (") && strstr(*line, " clock)")) {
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

/* Returns as child_run() does. */
static int run_and_measure(struct child *child, char *const command[],
			   struct rate_search *rate,
			   struct untraced_result *result, struct error *err)
{
	struct output_reader *reader =
		output_reader_start(child, false, rate, err);
	struct cpu_usage usage;
	uint64_t start;
	int status;

	if (!reader)
		return -1;
	cpu_usage_start(&usage);
	start = now_ns();
	status = child_run(child, command, err);
	result->ns = now_ns() - start;
	result->cpu_ns = cpu_usage_finish(&usage);
	result->cpu_ns -= MIN(result->cpu_ns, child->cpu_before_ns);
	output_reader_finish(reader, &result->output);
	return status;
}

/* The same, with the file for the workloads' lines. */
static int run_with_results(struct child *child, char *const command[],
			    struct rate_search *rate,
			    struct untraced_result *result, struct error *err)
{
	int fd, status;

	memcpy(results_path, RESULTS_TEMPLATE, sizeof(results_path));
	handle_stop_signals(remove_results_and_die);
	fd = mkostemp(results_path, O_CLOEXEC);
	if (fd < 0)
		return fail(err, "make room in /tmp",
			    "cannot keep the command's results (%s)",
			    strerror(errno));
	if (child->as_invoker)
		invoker_give(fd);
	child->variable = phrase(RESULTS_VARIABLE "=%s", results_path);
	status = run_and_measure(child, command, rate, result, err);
	unlink(results_path);
	handle_stop_signals(SIG_DFL);
	sum_results_and_close(fd, result);
	return status;
}

int untraced_run(struct child *child, char *const command[],
		 struct rate_search *rate, struct untraced_result *result,
		 struct error *err)
{
	int status;

	*result = (struct untraced_result){};
	status = run_with_results(child, command, rate, result, err);
	if (status > 0)
		fail(err, "mend the command first",
		     "'%s' failed in its untraced run, with status %d",
		     command[0], status);
	if (status || (rate && rate_search_finish(rate, &result->rate, err))) {
		output_show_end(&result->output);
		strlist_free(&result->output.lines);
		return -1;
	}
	if (!result->ops && !rate)
		warn_if_bench_ran(&result->output.lines);
	return 0;
}
