// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "files/invoker.h"
#include "process/output_reader.h"
#include "process/thread.h"

/* A longer line is broken. One byte is left for its line end. */
#define MAX_LINE_BYTES (OUTPUT_KEPT_BYTES - 1)
#define MAX_NUMBER_BYTES 64

/*
 * If both have something, they are read in this order, because a program's standard
 * output usually waits in a buffer until it exits.
 */
enum {
	ERRORS,
	OUTPUT,
	NR_STREAMS
};

/* Either is -1 for none. */
struct route {
	int from, to;
};

struct stream {
	struct route route;
	int write_end;
	char text[MAX_LINE_BYTES + 1]; /* read, but not yet a whole line */
	size_t size;
};

struct output_reader {
	struct stream streams[NR_STREAMS];
	struct output_tail tail;
	struct rate_search *rate;
	int command_ended; /* an eventfd */
	sem_t all_read; /* after which the thread leaves this structure alone */
};

/* If our own reader has left, the bytes are dropped. */
static void pass_on(int fd, const char *bytes, ssize_t size)
{
	while (fd >= 0 && size > 0) {
		ssize_t written = write(fd, bytes, size);

		if (written < 0 && errno != EAGAIN)
			return;
		if (written < 0)
			poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1);
		bytes += MAX(written, 0);
		size -= MAX(written, 0);
	}
}

/* Passes some bytes on, and leaves them in @buffer. At the end it closes the pipe. */
static size_t route_read(struct route *route, char *buffer, size_t size)
{
	ssize_t got = read(route->from, buffer, size);

	if (got > 0) {
		pass_on(route->to, buffer, got);
		return got;
	}
	close(route->from);
	route->from = -1;
	return 0;
}

static void search_line(const char *line, size_t length, void *rate)
{
	rate_search_line(rate, line, length);
}

/* Takes the first @size bytes of @stream as lines, ending the last if need be. */
static void take_lines(struct output_reader *reader, struct stream *stream,
		       size_t size)
{
	size_t ended_size = size;
	char next = stream->text[size];

	if (!size)
		return;
	if (!is_line_end(stream->text[size - 1]))
		stream->text[ended_size++] = '\n';
	output_tail_add(&reader->tail, stream->text, ended_size);
	if (reader->rate)
		output_for_each_line(stream->text, ended_size, search_line,
				     reader->rate);
	stream->text[size] = next;
	stream->size -= size;
	memmove(stream->text, stream->text + size, stream->size);
}

static size_t size_of_whole_lines(const struct stream *stream)
{
	size_t size = stream->size;
	const char *newline, *carriage_return;

	/* Its newline may be still to come. */
	if (size && stream->text[size - 1] == '\r')
		size--;
	newline = memrchr(stream->text, '\n', size);
	carriage_return = memrchr(stream->text, '\r', size);
	return MAX(newline ? newline + 1 - stream->text : 0,
		   carriage_return ? carriage_return + 1 - stream->text : 0);
}

/* Where to break a line that is too long, so that no number is cut in two. */
static size_t size_of_whole_words(const struct stream *stream)
{
	size_t size = stream->size;

	while (size > stream->size - MAX_NUMBER_BYTES &&
	       (isalnum((unsigned char)stream->text[size - 1]) ||
		strchr(".,+-", stream->text[size - 1])))
		size--;
	return size;
}

static size_t read_lines(struct output_reader *reader, struct stream *stream)
{
	size_t got = route_read(&stream->route, stream->text + stream->size,
				MAX_LINE_BYTES - stream->size);

	stream->size += got;
	take_lines(reader, stream, size_of_whole_lines(stream));
	if (stream->size == MAX_LINE_BYTES)
		take_lines(reader, stream, size_of_whole_words(stream));
	return got;
}

static void read_until_command_ends(struct output_reader *reader)
{
	struct stream *streams = reader->streams;

	for (;;) {
		struct pollfd fds[] = {
			[ERRORS] = { streams[ERRORS].route.from, POLLIN, 0 },
			[OUTPUT] = { streams[OUTPUT].route.from, POLLIN, 0 },
			[NR_STREAMS] = { reader->command_ended, POLLIN, 0 },
		};

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[NR_STREAMS].revents)
			return;
		for (int i = 0; i < NR_STREAMS; i++)
			if (fds[i].revents)
				read_lines(reader, &streams[i]);
	}
}

/* Only what is in the pipe now, as an orphan may never stop printing. */
static void read_rest(struct output_reader *reader, struct stream *stream)
{
	int unread = 0;

	ioctl(stream->route.from, FIONREAD, &unread);
	while (unread > 0 && stream->route.from >= 0)
		unread -= (int)read_lines(reader, stream);
	take_lines(reader, stream, stream->size);
}

/* An orphan would die of SIGPIPE if its pipe were closed. */
static void pass_on_until_closed(struct route routes[NR_STREAMS])
{
	char buffer[PIPE_BUF];

	while (routes[ERRORS].from >= 0 || routes[OUTPUT].from >= 0) {
		struct pollfd fds[] = {
			[ERRORS] = { routes[ERRORS].from, POLLIN, 0 },
			[OUTPUT] = { routes[OUTPUT].from, POLLIN, 0 },
		};

		poll(fds, ARRAY_SIZE(fds), -1);
		for (int i = 0; i < NR_STREAMS; i++)
			if (fds[i].revents)
				route_read(&routes[i], buffer, sizeof(buffer));
	}
}

static void *read_streams(void *argument)
{
	struct output_reader *reader = argument;
	struct route routes[NR_STREAMS];

	read_until_command_ends(reader);
	for (int i = 0; i < NR_STREAMS; i++) {
		read_rest(reader, &reader->streams[i]);
		routes[i] = reader->streams[i].route;
	}
	sem_post(&reader->all_read);
	pass_on_until_closed(routes);
	return NULL;
}

static int open_stream(struct stream *stream, int shown_on)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	/* So that a command under --as-user can open /dev/stdout. */
	invoker_give(ends[1]);
	stream->route = (struct route){ ends[0], shown_on };
	stream->write_end = ends[1];
	return 0;
}

struct output_reader *output_reader_start(struct child *child,
					  bool shows_output,
					  struct rate_search *rate,
					  struct error *err)
{
	struct output_reader *reader = xcalloc(1, sizeof(*reader));
	int output = shows_output ? child->output ?: STDOUT_FILENO : -1;
	pthread_t thread;

	reader->rate = rate;
	sem_init(&reader->all_read, 0, 0);
	reader->command_ended = eventfd(0, EFD_CLOEXEC);
	if (reader->command_ended < 0 ||
	    open_stream(&reader->streams[ERRORS], STDERR_FILENO) ||
	    open_stream(&reader->streams[OUTPUT], output) ||
	    (errno = thread_start(&thread, read_streams, reader))) {
		fail(err, "raise the limits on processes and open files",
		     "cannot read the command's output (%s)", strerror(errno));
		free(reader);
		return NULL;
	}
	pthread_detach(thread);
	child->errors = reader->streams[ERRORS].write_end;
	child->output = reader->streams[OUTPUT].write_end;
	return reader;
}

void output_reader_finish(struct output_reader *reader,
			  struct kept_output *output)
{
	for (int i = 0; i < NR_STREAMS; i++)
		close(reader->streams[i].write_end);
	eventfd_write(reader->command_ended, 1);
	while (sem_wait(&reader->all_read))
		;
	if (output)
		*output = output_tail_finish(&reader->tail);
	close(reader->command_ended);
	sem_destroy(&reader->all_read);
	free(reader);
}
