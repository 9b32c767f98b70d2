// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "base/phrase.h"
#include "bench/bench.h"
#include "cmd/bench_footprints.h"
#include "cmd/live.h"
#include "cmd/recorder.h"
#include "files/invoker.h"
#include "files/outfile.h"
#include "model/timeline.h"
#include "process/child.h"
#include "process/orphans.h"
#include "process/repeated_input.h"
#include "view/text/report.h"

#define NEVER UINT64_MAX

struct recorder {
	const struct record_options *options;
	struct start_state *start_state;
	struct repeated_input *input;
	struct rate_search *rate; /* for --rate */
	struct tracer *tracer; /* from the first traced run on */
	unsigned int nr_runs; /* traced ones, with that under way */
	int signals, target_exit; /* a signalfd, and a pidfd for -p */
	int stop_signal; /* that we were sent, or 0 */
	bool command_got_signal;

	/* Of the run that is under way: */
	struct run *run;
	struct child child;
	struct output_reader *output_reader; /* only for --rate */
	FILE *footprints; /* or NULL */
	/* As at the last interval that was printed, and that went to --textfile */
	struct recording *previous, *published;
};

struct recorder *recorder_create(const struct record_options *options,
				 struct error *err)
{
	const struct target *target = &options->trace.target;
	struct rate_search *rate = NULL;
	struct recorder *recorder;
	int target_exit = -1;

	if (target->kind == TARGET_PID) {
		target_exit = target_open_pid(target->pid, err);
		if (target_exit < 0)
			return NULL;
	}
	if (options->rate && !(rate = rate_search_create(options->rate, err)))
		return NULL;
	if (options->command && invoker() && !options->as_invoker)
		notice("the command runs as root; --as-user runs it as you");
	recorder = xcalloc(1, sizeof(*recorder));
	*recorder = (struct recorder){ .options = options,
				       .start_state = start_state_save(),
				       .input = repeated_input_create(),
				       .rate = rate,
				       .signals = -1,
				       .target_exit = target_exit };
	return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	/* Detaching takes a while, and the report need not wait for it. */
	fflush(stdout);
	tracer_destroy(recorder->tracer);
	repeated_input_destroy(recorder->input);
	rate_search_destroy(recorder->rate);
	recording_destroy(recorder->previous);
	recording_destroy(recorder->published);
	free(recorder->start_state);
	free(recorder);
}

/* Gives the command its layout and its standard input, but does not fork it. */
static int prepare_child(struct recorder *recorder, const struct run *run,
			 bool is_last, struct error *err)
{
	recorder->child =
		(struct child){ .as_invoker = recorder->options->as_invoker,
				.output = recorder->options->command_output,
				.start_state = recorder->start_state,
				.is_padded = run->layout >= 0,
				.padding = MAX(run->layout, 0) };
	/* The command gets plain digits, however the number was typed. */
	if (run->layout >= 0)
		setenv(PADDING_VARIABLE, phrase("%lld", (long long)run->layout),
		       1);
	return repeated_input_begin_run(recorder->input, is_last,
					&recorder->child.input, err);
}

int recorder_run_untraced(struct recorder *recorder, struct run *run,
			  struct error *err)
{
	struct error ignored;

	if (prepare_child(recorder, run, false, err))
		return -1;
	pace_measure(&run->pace);
	if (!untraced_run(&recorder->child, recorder->options->command,
			  recorder->rate, &run->untraced, err)) {
		pace_measure(&run->pace);
		return repeated_input_end_run(recorder->input, err);
	}
	repeated_input_end_run(recorder->input, &ignored);
	return -1;
}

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

static int attach(struct recorder *recorder, struct error *err)
{
	struct trace_options trace = recorder->options->trace;

	if (trace.target.kind == TARGET_COMMAND)
		trace.target.pid = recorder->child.pid;
	recorder->signals = catch_signals();
	if (recorder->signals < 0)
		return fail(err, "raise the limit (ulimit -n)",
			    "too many open files");
	recorder->tracer = tracer_create(&trace, err);
	return recorder->tracer ? 0 : -1;
}

static void take_untraced(struct recording *rec,
			  struct untraced_result *untraced)
{
	/* That clock leaps ahead whenever the guest waits, as it does for a file. */
	bool elapsed_is_useless = rec->clock == CLOCK_KIND_INSTRUCTIONS;

	rec->untraced.ns = elapsed_is_useless && !untraced->ops ?
				   untraced->cpu_ns :
				   untraced->ns;
	rec->untraced.ops = untraced->ops;
	rec->untraced.cpu_ns = untraced->cpu_ns;
	rec->rate.untraced = untraced->rate;
	rec->output.lines = untraced->output.lines;
	rec->output.left_out_bytes = untraced->output.left_out_bytes;
	untraced->output = (struct kept_output){};
}

static int fork_command(struct recorder *recorder, struct error *err)
{
	if (prepare_child(recorder, recorder->run, recorder->run->is_last, err))
		return -1;
	if (recorder->rate) {
		recorder->output_reader = output_reader_start(
			&recorder->child, true, recorder->rate, err);
		if (!recorder->output_reader)
			return -1;
	}
	recorder->footprints = bench_footprints_expect(&recorder->child);
	return child_fork(&recorder->child, recorder->options->command, err);
}

/* A traced run that prints no rate is still worth keeping. */
static void read_traced_rate(struct recorder *recorder)
{
	if (!recorder->output_reader)
		return;
	output_reader_finish(recorder->output_reader, NULL);
	recorder->output_reader = NULL;
	rate_search_finish(recorder->rate, &recorder->run->rec->rate.traced,
			   &(struct error){});
}

/* Everything that can fail does so here, before the workload starts. */
static int prepare(struct recorder *recorder, struct error *err)
{
	const struct record_options *options = recorder->options;
	struct run *run = recorder->run;

	run->rec = live_recording(options);
	run->rec->layout = run->layout;
	take_untraced(run->rec, &run->untraced);
	recording_destroy(recorder->previous);
	recorder->previous = NULL;
	if (options->command && fork_command(recorder, err))
		return -1;
	if (!recorder->tracer)
		return attach(recorder, err);
	tracer_reset(recorder->tracer, recorder->child.pid);
	return 0;
}

void recorder_print_interval(struct recorder *recorder)
{
	struct pollfd out = { STDOUT_FILENO, POLLOUT, 0 };
	const struct record_options *options = recorder->options;
	struct recording *now;

	if (!options->interval_ns || options->textfile || poll(&out, 1, 0) <= 0)
		return;
	/* Only a snapshot says which counts are lower bounds. */
	now = recording_create();
	now->clock = recorder->run->rec->clock;
	tracer_snapshot(recorder->tracer, now);
	interval_print(stdout, now, recorder->previous);
	fflush(stdout);
	recording_destroy(recorder->previous);
	recorder->previous = now;
}

/* A full disk is no reason to stop counting. */
static void publish(struct recorder *recorder)
{
	struct error err;

	if (recorder->options->textfile &&
	    live_publish(recorder->tracer, recorder->options,
			 &recorder->published, &err))
		error_print(&err);
}

int recorder_stop_signal(struct recorder *recorder)
{
	struct signalfd_siginfo info;

	while (!recorder->stop_signal &&
	       read(recorder->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		recorder->stop_signal = (int)info.ssi_signo;
		/* The terminal sends the command its own Ctrl-C. */
		recorder->command_got_signal = info.ssi_code == SI_KERNEL &&
					       info.ssi_signo == SIGINT;
	}
	return recorder->stop_signal;
}

/* Returns whether the run should end, and sets why. */
static bool sleep_for(struct recorder *recorder, uint64_t ns)
{
	struct timespec timeout = { (time_t)(ns / NSEC_PER_SEC),
				    (long)(ns % NSEC_PER_SEC) };
	struct pollfd fds[] = { { recorder->signals, POLLIN, 0 },
				{ recorder->target_exit, POLLIN, 0 } };

	if (ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) <= 0)
		return false;
	if (fds[1].revents)
		recorder->run->ending = ENDED_BY_TARGET;
	else if (recorder_stop_signal(recorder))
		recorder->run->ending = ENDED_BY_SIGNAL;
	else
		return recorder->options->command &&
		       child_ended(&recorder->child);
	return true;
}

/* After "| head" has left, only a command, or a file with an end in sight, goes on. */
static bool nobody_is_waiting(const struct record_options *options)
{
	bool has_an_end = options->duration_ns ||
			  options->trace.target.kind == TARGET_PID;

	return !options->command && !(options->output && has_an_end) &&
	       stdout_reader_left();
}

static void wait_for_end(struct recorder *recorder, uint64_t start)
{
	uint64_t interval = recorder->options->interval_ns;
	uint64_t end = recorder->options->duration_ns ?: NEVER;
	uint64_t tick = interval ? interval : NEVER;
	struct recording *rec = recorder->run->rec;

	for (;;) {
		uint64_t now = now_ns() - start, next;

		if (now >= end) {
			recorder->run->ending = ENDED_BY_DURATION;
			return;
		}
		if (interval && now >= tick) {
			tracer_read(recorder->tracer, rec);
			timeline_add(rec, rec->duration_ns);
			recorder_print_interval(recorder);
			publish(recorder);
			phrases_free();
			if (nobody_is_waiting(recorder->options))
				return;
			tick = (now / interval + 1) * interval;
		}
		next = MIN(tick, end);
		now = now_ns() - start;
		if (sleep_for(recorder, next > now ? next - now : 0))
			return;
	}
}

static void end_command(struct recorder *recorder)
{
	int signal = recorder->stop_signal ?: SIGTERM;
	struct run *run = recorder->run;

	/* A command that waits for the target is about to end too, with a status of its own. */
	if (run->ending == ENDED_BY_TARGET)
		child_ends_within(&recorder->child, NSEC_PER_SEC / 2);
	child_end(&recorder->child, recorder->command_got_signal ? 0 : signal);
	run->rec->exit_status = recorder->child.status;
	run->rec->command_cpu_ns = recorder->child.cpu_ns;
	run->rec->padded_vmas = recorder->child.padded_vmas;
	/* A command that we ended ourselves has not failed. */
	if (run->ending != ENDED_BY_DURATION)
		run->status = recorder->child.status;
}

static void measure_pace(struct run *run)
{
	if (run->rec->clock == CLOCK_KIND_INSTRUCTIONS)
		return;
	pace_measure(&run->pace);
	run->rec->pace = run->pace;
}

static int trace(struct recorder *recorder, struct error *err)
{
	const struct record_options *options = recorder->options;
	struct recording *rec = recorder->run->rec;
	uint64_t start;

	measure_pace(recorder->run);
	rec->started = time(NULL);
	tracer_start(recorder->tracer);
	start = now_ns();
	publish(recorder);
	if (!options->command && recorder->nr_runs == 1)
		notice("recording (%s)%s", rec->target,
		       options->duration_ns ? "" : "; Ctrl-C ends it");
	if (options->command && child_release(&recorder->child, err))
		return -1;
	wait_for_end(recorder, start);
	tracer_stop(recorder->tracer);
	measure_pace(recorder->run);

	if (options->command)
		end_command(recorder);
	publish(recorder);
	tracer_finish(recorder->tracer, rec);
	if (options->interval_ns)
		timeline_add(rec, rec->duration_ns);
	if (options->command && orphans_exist())
		recording_add_note(
			rec,
			"The command left processes running, and the recording ended without them; make it wait for them.");
	return 0;
}

static int prepare_and_trace(struct recorder *recorder, struct error *err)
{
	if (prepare(recorder, err)) {
		child_end(&recorder->child, SIGKILL);
		recorder->run->status = EXIT_FAILURE;
		return -1;
	}
	if (trace(recorder, err)) {
		recorder->run->status = recorder->child.status;
		return -1;
	}
	return 0;
}

int recorder_run(struct recorder *recorder, struct run *run, struct error *err)
{
	int result;

	recorder->run = run;
	recorder->nr_runs++;
	result = prepare_and_trace(recorder, err);
	read_traced_rate(recorder);
	bench_footprints_take(recorder->footprints, run->rec);
	recorder->footprints = NULL;
	if (result)
		return -1;
	/* A run whose input could not be kept has seen only a part of it. */
	if (run->is_last || !repeated_input_end_run(recorder->input, err))
		return 0;
	run->status = EXIT_FAILURE;
	return -1;
}
