// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "trace/capture/capturer.h"
#include "trace/capture/history.h"
#include "trace/capture/programs.h"

#define DRAIN_PERIOD_US 10000
#define LOOKS_TO_BE_SURE 100

/*
 * An event looks skipped until a spare program has taken it, and its task may be
 * preempted in between. So it counts only if it still looks so a second later.
 * The records wait meanwhile, so that the mark can go where the event fell.
 */
struct suspicion {
	unsigned int looks; /* or 0, if no event is suspected */
	int64_t count; /* the fewest events that any look found */
	struct job_record *waiting; /* that is the largest kind */
	size_t nr_waiting, room;
};

struct capturer {
	struct capture_request *request;
	struct capture_programs programs;
	struct ring_buffer *ring;
	struct history *history; /* until the stop */
	pthread_t thread;
	bool has_thread;
	atomic_bool is_started, is_stopping;
	int64_t skipped_written; /* of capture_programs_skipped()'s total */
	struct suspicion suspicion;
};

static void write_record(struct capturer *capturer, const struct record *record)
{
	history_add(capturer->history, record);
	if (capturer->request->summary.is_full)
		capturer->programs.state->is_on = false;
}

static int on_record(void *context, void *record, size_t size)
{
	struct capturer *capturer = context;
	struct suspicion *suspicion = &capturer->suspicion;

	if (!suspicion->looks) {
		write_record(capturer, record);
		return 0;
	}
	if (suspicion->nr_waiting == suspicion->room) {
		suspicion->room = 2 * suspicion->room ?: 1024;
		suspicion->waiting = xreallocarray(suspicion->waiting,
						   suspicion->room,
						   sizeof(*suspicion->waiting));
	}
	memcpy(&suspicion->waiting[suspicion->nr_waiting++], record, size);
	return 0;
}

static void end_suspicion(struct capturer *capturer)
{
	struct suspicion *suspicion = &capturer->suspicion;

	if (suspicion->count > 0) {
		history_add_skipped(capturer->history, suspicion->count);
		capturer->skipped_written += suspicion->count;
	}
	for_each_in(each, suspicion->waiting, suspicion->nr_waiting)
		write_record(capturer, &each->record);
	free(suspicion->waiting);
	*suspicion = (struct suspicion){};
}

static void note_skipped(struct capturer *capturer)
{
	struct suspicion *suspicion = &capturer->suspicion;
	int64_t count = capture_programs_skipped(&capturer->programs) -
			capturer->skipped_written;

	if (!suspicion->looks++ || count < suspicion->count)
		suspicion->count = count;
	if (suspicion->count <= 0 || suspicion->looks == LOOKS_TO_BE_SURE)
		end_suspicion(capturer);
}

static void drain(struct capturer *capturer)
{
	ring_buffer__consume(capturer->ring);
	note_skipped(capturer);
}

static void drain_until_sure(struct capturer *capturer)
{
	do {
		usleep(DRAIN_PERIOD_US);
		drain(capturer);
	} while (capturer->suspicion.looks);
}

static void *keep_draining(void *argument)
{
	struct capturer *capturer = argument;

	while (!capturer->is_stopping) {
		usleep(DRAIN_PERIOD_US);
		if (capturer->is_started)
			drain(capturer);
	}
	return NULL;
}

static struct history *begin_history(const struct session *session,
				     const struct probe *probe,
				     const struct trace_options *options)
{
	bool has_one_engine = options->engine &&
			      strcmp(options->engine, "all") != 0;
	struct utsname system = {};

	uname(&system);
	return history_begin(
		options->capture,
		&(struct capture_origin){
			system.release,
			(char *)(probe ? probe->source->name : SOURCE_MODULE),
			(char *)options->capture->command },
		(struct history_rules){
			.every_store_is_entered = !session->kernel.store_type,
			.checks_vma_counts =
				session->kernel.store_type && probe &&
				probe->source == &tracepoint_source,
			.engine = has_one_engine ? options->engine : NULL });
}

/* The caller has blocked the signals that end a recording, and the thread inherits that. */
static int start_thread(struct capturer *capturer, struct error *err)
{
	int error;

	capturer->ring = ring_buffer__new(capturer->programs.ring_fd, on_record,
					  capturer, NULL);
	error = capturer->ring ? pthread_create(&capturer->thread, NULL,
						keep_draining, capturer) :
				 errno;
	if (error)
		return fail(
			err,
			"free some memory, or raise the limits on threads and open files",
			"cannot read the capture's events (%s)",
			strerror(error));
	capturer->has_thread = true;
	return 0;
}

struct capturer *capturer_create(struct session *session, struct probe *probe,
				 const struct trace_options *options,
				 struct error *err)
{
	struct capturer *capturer = xcalloc(1, sizeof(*capturer));

	capturer->request = options->capture;
	if (capture_programs_attach(&capturer->programs, session, probe, err) ||
	    start_thread(capturer, err)) {
		capturer_destroy(capturer);
		return NULL;
	}
	capturer->history = begin_history(session, probe, options);
	return capturer;
}

void capturer_start(struct capturer *capturer)
{
	capturer->skipped_written =
		capture_programs_skipped(&capturer->programs);
	capturer->programs.state->is_on = true;
	capturer->is_started = true;
}

void capturer_stop(struct capturer *capturer)
{
	capturer->is_stopping = true;
	if (capturer->has_thread)
		pthread_join(capturer->thread, NULL);
	capturer->has_thread = false;
	if (!capturer->history)
		return;
	drain_until_sure(capturer);
	/* For a program that was still running, and any skip during that wait. */
	drain_until_sure(capturer);
	history_end(capturer->history, capturer->programs.state->lost);
	capturer->history = NULL;
}

void capturer_destroy(struct capturer *capturer)
{
	if (!capturer)
		return;
	capturer_stop(capturer);
	ring_buffer__free(capturer->ring);
	capture_programs_close(&capturer->programs);
	free(capturer);
}
