// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "base/phrase.h"
#include "bench/bench.h"
#include "cmd/cmd.h"
#include "cmd/live.h"
#include "files/invoker.h"
#include "files/outfile.h"
#include "model/recording_file.h"
#include "model/timeline.h"
#include "process/child.h"
#include "process/repeated_input.h"
#include "process/untraced.h"
#include "view/text/report.h"

#define NEVER UINT64_MAX

struct run {
	struct record_options options;
	struct outfile *output;
	struct child child;
	struct repeated_input *input; /* with --untraced */
	struct tracer *tracer;
	struct recording *rec;
	/* As at the last interval that was printed, and that went to --textfile */
	struct recording *previous, *published;
	int signals, target_exit; /* a signalfd, and a pidfd for -p */
	/* What to send the command if it is still running at the end. */
	int stop_signal;
	bool timed_out;
};

/* After the fork, so that the command starts with the mask that we were given. */
static int catch_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	/* Under nohup a hangup is to be ignored, and blocking would queue it. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) {
		signal(SIGHUP, SIG_DFL);
		sigaddset(&set, SIGHUP);
	}
	sigprocmask(SIG_BLOCK, &set, NULL);
	/* A reader that leaves must not cost the recording. */
	signal(SIGPIPE, SIG_IGN);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Leaves the same standard input ready for the traced run. */
static int run_untraced(struct run *run, struct error *err)
{
	int input;

	run->input = repeated_input_create();
	if (repeated_input_begin_run(run->input, false, &input, err) ||
	    untraced_run(run->options.command, run->options.as_invoker, input,
			 &run->rec->untraced.ns, &run->rec->untraced.ops,
			 err) ||
	    repeated_input_end_run(run->input, err))
		return -1;
	return repeated_input_begin_run(run->input, true, &run->child.input,
					err);
}

/* Everything that can fail does so here, before the workload starts. */
static int prepare(struct run *run, struct error *err)
{
	struct record_options *options = &run->options;
	struct target *target = &options->trace.target;

	if (target->kind == TARGET_PID) {
		run->target_exit = target_open_pid(target->pid, err);
		if (run->target_exit < 0)
			return -1;
	}
	if (options->output) {
		run->output = outfile_open(options->output, err);
		if (!run->output)
			return -1;
	}
	if (options->textfile && outfile_check(options->textfile, err))
		return -1;
	run->rec = live_recording(options);
	run->rec->layout = options->layout;
	/* The command gets plain digits, however the number was typed. */
	if (options->layout >= 0)
		setenv(PADDING_VARIABLE,
		       phrase("%lld", (long long)options->layout), 1);
	/* A sweep would say it for every layout. */
	if (options->command && invoker() && !options->as_invoker &&
	    run->rec->layout <= 0)
		notice("the command runs as root; --as-user runs it as you");
	run->child.as_invoker = options->as_invoker;
	if (options->untraced && run_untraced(run, err))
		return -1;
	if (options->command && child_fork(&run->child, options->command, err))
		return -1;
	if (target->kind == TARGET_COMMAND)
		target->pid = run->child.pid;
	run->signals = catch_signals();
	if (run->signals < 0)
		return fail(err, "raise the limit (ulimit -n)",
			    "too many open files");
	run->tracer = tracer_create(&options->trace, err);
	return run->tracer ? 0 : -1;
}

/* If the reader has stalled, the next lines cover this interval too. */
static void print_interval(struct run *run)
{
	struct pollfd out = { STDOUT_FILENO, POLLOUT, 0 };
	struct recording *now;

	if (run->options.textfile || poll(&out, 1, 0) <= 0)
		return;
	/* Only a snapshot says which counts are lower bounds. */
	now = recording_create();
	now->clock = run->rec->clock;
	tracer_snapshot(run->tracer, now);
	interval_print(stdout, now, run->previous);
	fflush(stdout);
	recording_destroy(run->previous);
	run->previous = now;
}

/* A full disk is no reason to stop counting. */
static void publish(struct run *run)
{
	struct error err;

	if (run->options.textfile &&
	    live_publish(run->tracer, &run->options, &run->published, &err))
		error_print(&err);
}

static bool signal_ends_it(struct run *run)
{
	struct signalfd_siginfo info;

	if (read(run->signals, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo == SIGCHLD)
		return run->options.command && child_ended(&run->child);
	/* The terminal has sent the command its own Ctrl-C. */
	if (info.ssi_code == SI_KERNEL && info.ssi_signo == SIGINT)
		run->stop_signal = 0;
	else
		run->stop_signal = (int)info.ssi_signo;
	return true;
}

/* Returns whether the recording should end. */
static bool sleep_for(struct run *run, uint64_t ns)
{
	struct timespec timeout = { (time_t)(ns / NSEC_PER_SEC),
				    (long)(ns % NSEC_PER_SEC) };
	struct pollfd fds[] = { { run->signals, POLLIN, 0 },
				{ run->target_exit, POLLIN, 0 } };

	if (ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) <= 0)
		return false;
	if (fds[1].revents)
		notice("process %d has exited; the recording ends here",
		       run->options.trace.target.pid);
	return fds[1].revents || signal_ends_it(run);
}

/* After "| head" has left, only a command, or a file with an end in sight, goes on. */
static bool nobody_is_waiting(const struct record_options *options)
{
	bool has_an_end = options->duration_ns ||
			  options->trace.target.kind == TARGET_PID;

	return !options->command && !(options->output && has_an_end) &&
	       stdout_reader_left();
}

static void wait_for_end(struct run *run, uint64_t start)
{
	uint64_t interval = run->options.interval_ns;
	uint64_t end = run->options.duration_ns ?: NEVER;
	uint64_t tick = interval ? interval : NEVER;

	for (;;) {
		uint64_t now = now_ns() - start, next;

		run->timed_out = now >= end;
		if (run->timed_out)
			return;
		if (interval && now >= tick) {
			tracer_read(run->tracer, run->rec);
			timeline_add(run->rec, run->rec->duration_ns);
			print_interval(run);
			publish(run);
			phrases_free();
			if (nobody_is_waiting(&run->options))
				return;
			tick = (now / interval + 1) * interval;
		}
		next = MIN(tick, end);
		now = now_ns() - start;
		if (sleep_for(run, next > now ? next - now : 0))
			return;
	}
}

static int trace(struct run *run, struct error *err)
{
	uint64_t start;

	run->rec->started = time(NULL);
	tracer_start(run->tracer);
	start = now_ns();
	publish(run);
	if (!run->options.command)
		notice("recording (%s)%s", run->rec->target,
		       run->options.duration_ns ? "" : "; Ctrl-C ends it");
	else if (child_release(&run->child, err))
		return -1;
	wait_for_end(run, start);
	tracer_stop(run->tracer);

	child_end(&run->child, run->stop_signal);
	if (run->options.command)
		run->rec->exit_status = run->child.status;
	publish(run);
	tracer_finish(run->tracer, run->rec);
	if (run->options.interval_ns)
		timeline_add(run->rec, run->rec->duration_ns);
	if (run->options.command && child_left_orphans())
		recording_add_note(
			run->rec,
			"The command left processes running, and the recording ended without them; make it wait for them.");
	return 0;
}

/* Saves first, and prints the report even if that failed. */
static int save_and_report(struct run *run)
{
	/* A command that we ended ourselves has not failed. */
	int status = run->timed_out ? EXIT_SUCCESS : run->child.status;
	struct error err;

	if (run->output) {
		recording_write(outfile_stream(run->output), run->rec);
		if (outfile_commit(run->output, &err))
			status = error_print(&err);
		run->output = NULL;
	}
	if (run->options.interval_ns)
		print_interval(run);
	if (run->options.command || run->options.interval_ns)
		putchar('\n');
	report_print(stdout, run->rec);
	return status;
}

int cmd_record(int argc, char **argv)
{
	struct run run = { .signals = -1,
			   .target_exit = -1,
			   .stop_signal = SIGTERM };
	int status = record_options_parse(argc, argv, NULL, &run.options);
	struct error err;

	if (status >= 0)
		return status;
	if (prepare(&run, &err)) {
		status = error_print(&err);
		child_end(&run.child, SIGKILL);
	} else if (trace(&run, &err)) {
		error_print(&err);
		status = run.child.status;
	} else {
		status = save_and_report(&run);
	}

	tracer_destroy(run.tracer);
	repeated_input_destroy(run.input);
	if (run.output)
		outfile_discard(run.output);
	recording_destroy(run.previous);
	recording_destroy(run.published);
	recording_destroy(run.rec);
	return status;
}
