// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "cmd/live.h"
#include "files/outfile.h"
#include "model/recording_file.h"
#include "view/screen/screen.h"
#include "view/text/report.h"

static const char help[] =
	"Usage: maplescope top [OPTIONS]\n"
	"\n"
	"Shows each path's rate, share, p50 and p99 as they change, with the selected\n"
	"row's histogram. If the output is not a terminal, it prints plain lines.\n"
	"\n"
	"  -p, --cgroup, --comm, -a, -d, --op, --timing, --probe, --engine  as for record\n"
	"  -i, --interval TIME   default 1s\n"
	"  -o, --output FILE     save the recording there, with the w key and at the end\n"
	"\n"
	"Keys: arrows select, s sorts, p pauses, t shows totals, w saves, q quits.\n"
	"\n"
	"Example:\n"
	"  sudo maplescope top -d 5s\n";

struct top {
	struct record_options options;
	struct tracer *tracer;
	struct recording *now, *before;
	struct screen screen;
	bool on_terminal;
	int target_exit;
	time_t started;
};

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
	interrupted = true;
}

static struct recording *snapshot(struct top *top)
{
	struct recording *rec = live_recording(&top->options);

	rec->started = top->started;
	tracer_snapshot(top->tracer, rec);
	return rec;
}

static void advance(struct top *top)
{
	recording_destroy(top->before);
	top->screen.before = top->before = top->now;
	top->screen.now = top->now = snapshot(top);
}

static int save(struct top *top, const char *path, struct error *err)
{
	struct recording *rec = snapshot(top);
	int result = recording_save(path, recording_write, rec, err);

	recording_destroy(rec);
	return result;
}

static void save_by_key(struct top *top)
{
	char dated[64], *message;
	const char *path = top->options.output ? top->options.output : dated;
	time_t now = time(NULL);
	struct error err;

	strftime(dated, sizeof(dated), "maplescope-%Y%m%d-%H%M%S.json",
		 localtime(&now));
	if (save(top, path, &err))
		message = text_escape(phrase("%s; %s", err.cause, err.remedy));
	else
		message = text_escape(phrase("saved %s", path));
	snprintf(top->screen.message, sizeof(top->screen.message), "%s",
		 message);
	free(message);
}

/* Returns whether to go on. */
static bool wait_a_while(struct top *top, uint64_t ns)
{
	struct pollfd target = { top->target_exit, POLLIN, 0 };
	int timeout_ms = top->on_terminal ? 0 :
					    (int)MIN(ns / 1000000 + 1, 1000);
	enum screen_request request = SCREEN_GO_ON;

	if (top->on_terminal) {
		screen_draw(&top->screen);
		request = screen_wait(&top->screen, ns);
	}
	if (request == SCREEN_SAVE)
		save_by_key(top);
	return poll(&target, 1, timeout_ms) <= 0 && request != SCREEN_QUIT &&
	       !interrupted;
}

static void watch(struct top *top)
{
	uint64_t interval = top->options.interval_ns ?: NSEC_PER_SEC;
	uint64_t end = top->options.duration_ns ?: UINT64_MAX;
	uint64_t tick = interval, start, now = 0;

	top->started = time(NULL);
	tracer_start(top->tracer);
	start = now_ns();
	if (top->on_terminal)
		advance(top);
	while (now < end && !ferror(stdout) &&
	       wait_a_while(top, MIN(tick, end) - now)) {
		phrases_free();
		now = now_ns() - start;
		if (now < MIN(tick, end))
			continue;
		tick = (now / interval + 1) * interval;
		if (!top->screen.paused)
			advance(top);
		if (!top->on_terminal) {
			interval_print(stdout, top->now, top->before);
			fflush(stdout);
		}
	}
	tracer_stop(top->tracer);
}

static int run(struct top *top, struct error *err)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
	struct record_options *options = &top->options;

	if (options->trace.target.kind == TARGET_PID &&
	    (top->target_exit =
		     target_open_pid(options->trace.target.pid, err)) < 0)
		return -1;
	if (options->output && outfile_check(options->output, err))
		return -1;
	top->tracer = tracer_create(&options->trace, err);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		sigaction(endings[i],
			  &(struct sigaction){ .sa_handler = on_signal }, NULL);
	if (!top->tracer || (top->on_terminal && screen_open(err)))
		return -1;
	watch(top);
	if (top->on_terminal)
		screen_close();
	return options->output ? save(top, options->output, err) : 0;
}

int cmd_top(int argc, char **argv)
{
	struct top top = { .on_terminal = isatty(STDIN_FILENO) &&
					  isatty(STDOUT_FILENO),
			   .target_exit = -1 };
	int status = record_options_parse(argc, argv, help, &top.options);
	const struct record_options *options = &top.options;
	struct error err;

	if (status >= 0)
		return status;
	if (options->command || options->textfile || options->trace.stacks ||
	    options->trace.slow_ns || options->repeat || options->capture)
		return usage_error(
			argv[0],
			"a command, --repeat, --capture, --textfile, --stacks and --slow are for 'maplescope record'");
	status = run(&top, &err) ? error_print(&err) : EXIT_SUCCESS;
	tracer_destroy(top.tracer);
	recording_destroy(top.now);
	recording_destroy(top.before);
	return status;
}
