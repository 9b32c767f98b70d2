// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "trace/capture/call_capturer.h"
#include "trace/capture/capturer.h"
#include "trace/capture/history.h"
#include "trace/capture/programs.h"
#include "trace/capture/transcript.h"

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
	struct ring_buffer *ring; /* NULL if it wants no stores */
	struct call_capturer *calls; /* or NULL */
	struct history *history; /* until the stop */
	pthread_t threads[2]; /* for the stores, and for the calls */
	size_t nr_threads;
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

/* Listing a domain's ranges can take seconds, for which the stores cannot wait. */
static void *keep_draining_calls(void *argument)
{
	struct capturer *capturer = argument;

	while (!capturer->is_stopping) {
		usleep(DRAIN_PERIOD_US);
		call_capturer_drain(capturer->calls);
	}
	return NULL;
}

static const char *source_name(const struct probe *probe,
			       const struct capture_request *request)
{
	if (!request->wants_stores)
		return SOURCE_FENTRY;
	return probe ? probe->source->name : SOURCE_MODULE;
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
			(char *)source_name(probe, options->capture),
			(char *)options->capture->command },
		(struct history_rules){
			.every_store_is_entered = !session->kernel.store_type,
			.checks_vma_counts =
				session->kernel.store_type && probe &&
				probe->source == &tracepoint_source,
			.engine = has_one_engine ? options->engine : NULL });
}

static int cannot_read(int error, struct error *err)
{
	return fail(
		err,
		"free some memory, or raise the limits on threads and open files",
		"cannot read the capture's events (%s)", strerror(error));
}

/* The caller has blocked the signals that end a recording, and the thread inherits that. */
static int start_thread(struct capturer *capturer, void *(*run)(void *capturer),
			struct error *err)
{
	int error = pthread_create(&capturer->threads[capturer->nr_threads],
				   NULL, run, capturer);

	capturer->nr_threads += !error;
	return error ? cannot_read(error, err) : 0;
}

static int attach_for_stores(struct capturer *capturer, struct session *session,
			     struct probe *probe, struct error *err)
{
	if (capture_programs_attach(&capturer->programs, session, probe, err))
		return -1;
	capturer->ring = ring_buffer__new(capturer->programs.ring_fd, on_record,
					  capturer, NULL);
	return capturer->ring ? start_thread(capturer, keep_draining, err) :
				cannot_read(errno, err);
}

/* Beside stores, the calls are an extra: they are kept if they can be. */
static int attach_for_calls(struct capturer *capturer, struct session *session,
			    struct error *err)
{
	struct capture_request *request = capturer->request;

	if (request->wants_stores && !machine_may_have_domains(session))
		return 0;
	capturer->calls = call_capturer_create(session, request, err);
	if (capturer->calls)
		return start_thread(capturer, keep_draining_calls, err);
	if (!request->wants_stores)
		return -1;
	notice("warning: the capture will have only stores, as %s", err->cause);
	return 0;
}

struct capturer *capturer_create(struct session *session, struct probe *probe,
				 const struct trace_options *options,
				 struct error *err)
{
	struct capturer *capturer = xcalloc(1, sizeof(*capturer));

	capturer->request = options->capture;
	if ((options->capture->wants_stores &&
	     attach_for_stores(capturer, session, probe, err)) ||
	    (options->capture->wants_calls &&
	     attach_for_calls(capturer, session, err))) {
		capturer_destroy(capturer);
		return NULL;
	}
	capturer->history = begin_history(session, probe, options);
	return capturer;
}

void capturer_start(struct capturer *capturer)
{
	if (capturer->calls)
		call_capturer_start(capturer->calls);
	if (!capturer->ring)
		return;
	capturer->skipped_written =
		capture_programs_skipped(&capturer->programs);
	capturer->programs.state->is_on = true;
	capturer->is_started = true;
}

void capturer_stop(struct capturer *capturer)
{
	capturer->is_stopping = true;
	while (capturer->nr_threads)
		pthread_join(capturer->threads[--capturer->nr_threads], NULL);
	if (!capturer->history)
		return;
	if (capturer->calls)
		call_capturer_stop(capturer->calls);
	if (capturer->ring) {
		drain_until_sure(capturer);
		/* For a program that was still running, and any skip during that wait. */
		drain_until_sure(capturer);
	}
	history_end(capturer->history,
		    capturer->ring ? capturer->programs.state->lost : 0);
	capturer->history = NULL;
	if (capturer->calls)
		call_capturer_write(capturer->calls);
	transcript_end(capturer->request);
}

void capturer_destroy(struct capturer *capturer)
{
	if (!capturer)
		return;
	capturer_stop(capturer);
	call_capturer_destroy(capturer->calls);
	ring_buffer__free(capturer->ring);
	capture_programs_close(&capturer->programs);
	free(capturer);
}
