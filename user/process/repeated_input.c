// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/invoker.h"
#include "process/repeated_input.h"

#define USUAL_PIPE_BYTES 65536

struct replay {
	off_t start; /* of a file, or -1 */
	bool is_pipe, is_socket;
	FILE *kept; /* all that has been taken from the pipe or socket */
	int keep_error; /* an errno */

	/* While a thread feeds a run through a pipe of our own: */
	bool feeding, is_last;
	pthread_t feeder;
	int read_end, write_end, run_ended;
};

struct replay *replay_create(void)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));
	struct stat input = {};

	fstat(STDIN_FILENO, &input);
	replay->is_pipe = S_ISFIFO(input.st_mode);
	replay->is_socket = S_ISSOCK(input.st_mode);
	replay->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	return replay;
}

/* Returns false if the run ends first. */
static bool wait_for(const struct replay *replay, int fd, short event)
{
	struct pollfd fds[] = { { fd, event, 0 },
				{ replay->run_ended, POLLIN, 0 } };

	return poll(fds, ARRAY_SIZE(fds), -1) > 0 && !fds[1].revents;
}

static bool give(const struct replay *replay, const char *bytes, ssize_t size)
{
	while (size > 0 && wait_for(replay, replay->write_end, POLLOUT)) {
		ssize_t written = write(replay->write_end, bytes, size);

		bytes += MAX(written, 0);
		size -= MAX(written, 0);
	}
	return !size;
}

/* Reads standard input, and keeps the bytes. Returns 0 when there are no more. */
static ssize_t take(struct replay *replay, char *buffer, size_t size)
{
	ssize_t got = read(STDIN_FILENO, buffer, size);

	if (got <= 0)
		return 0;
	if (!replay->is_last &&
	    (!fwrite(buffer, got, 1, replay->kept) || fflush(replay->kept))) {
		replay->keep_error = errno;
		return 0;
	}
	return got;
}

/* Copies the first bytes to the run, and leaves them in standard input too. */
static ssize_t offer(const struct replay *replay, char *buffer)
{
	ssize_t size;

	if (!wait_for(replay, STDIN_FILENO, POLLIN))
		return 0;
	if (replay->is_pipe)
		return tee(STDIN_FILENO, replay->write_end, PIPE_BUF, 0);
	size = recv(STDIN_FILENO, buffer, PIPE_BUF, MSG_PEEK);
	return give(replay, buffer, size) ? size : 0;
}

/*
 * Nothing is taken until the command shows that it reads, as the input may be
 * the rest of the script that runs us. Returns whether to feed it more.
 */
static bool await_first_read(struct replay *replay, char *buffer)
{
	ssize_t offered;
	int unread = 0;

	/* A pipe of one page is writable only when it is empty. */
	fcntl(replay->write_end, F_SETPIPE_SZ, PIPE_BUF);
	offered = offer(replay, buffer);
	if (offered <= 0)
		return false;
	wait_for(replay, replay->write_end, POLLOUT);
	fcntl(replay->write_end, F_SETPIPE_SZ, USUAL_PIPE_BYTES);
	ioctl(replay->write_end, FIONREAD, &unread);
	return unread < offered && take(replay, buffer, offered - unread);
}

static void *feed(void *argument)
{
	struct replay *replay = argument;
	char buffer[USUAL_PIPE_BYTES];
	bool more = true;
	off_t given = 0;
	ssize_t size;

	while (more && (size = pread(fileno(replay->kept), buffer,
				     sizeof(buffer), given)) > 0) {
		more = give(replay, buffer, size);
		given += size;
	}
	if (!given)
		more = await_first_read(replay, buffer);
	while (more && wait_for(replay, STDIN_FILENO, POLLIN)) {
		size = take(replay, buffer, sizeof(buffer));
		more = size && give(replay, buffer, size);
	}
	close(replay->write_end);
	return NULL;
}

static int cannot_keep(int error, struct error *err)
{
	return fail(
		err, "make room in /tmp, or redirect it from a file",
		"cannot keep standard input for the command's next run (%s)",
		strerror(error));
}

/* Returns an errno. The thread gets no signal, as those are the main thread's. */
static int start_feeder(struct replay *replay)
{
	pthread_attr_t attributes;
	sigset_t all;
	int error;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	error = pthread_create(&replay->feeder, &attributes, feed, replay);
	pthread_attr_destroy(&attributes);
	return error;
}

int replay_begin_run(struct replay *replay, bool is_last, int *input,
		     struct error *err)
{
	int ends[2], error;

	*input = STDIN_FILENO;
	if (replay->start >= 0)
		lseek(STDIN_FILENO, replay->start, SEEK_SET);
	if ((!replay->is_pipe && !replay->is_socket) ||
	    (is_last && (!replay->kept || !ftello(replay->kept))))
		return 0;
	if (!replay->kept)
		replay->kept = tmpfile();
	replay->run_ended = replay->kept ? eventfd(0, EFD_CLOEXEC) : -1;
	if (replay->run_ended < 0 || pipe2(ends, O_CLOEXEC))
		return cannot_keep(errno, err);
	fcntl(fileno(replay->kept), F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFL, O_NONBLOCK);
	/* So that a command under --as-user can open /dev/stdin. */
	invoker_give(ends[0]);
	*input = replay->read_end = ends[0];
	replay->write_end = ends[1];
	replay->is_last = is_last;
	error = start_feeder(replay);
	replay->feeding = !error;
	return error ? cannot_keep(error, err) : 0;
}

static void stop_feeder(struct replay *replay)
{
	if (!replay->feeding)
		return;
	eventfd_write(replay->run_ended, 1);
	pthread_join(replay->feeder, NULL);
	close(replay->run_ended);
	close(replay->read_end);
	replay->feeding = false;
}

int replay_end_run(struct replay *replay, struct error *err)
{
	stop_feeder(replay);
	return replay->keep_error ? cannot_keep(replay->keep_error, err) : 0;
}

void replay_destroy(struct replay *replay)
{
	if (!replay)
		return;
	stop_feeder(replay);
	if (replay->kept)
		fclose(replay->kept);
	free(replay);
}
