// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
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
#include "process/thread.h"

#define USUAL_PIPE_BYTES 65536

struct repeated_input {
	off_t start; /* where a file stood at first; -1 if it cannot seek */
	bool is_pipe, is_socket;
	FILE *kept; /* all that has been taken from the pipe or socket */
	int keep_error; /* an errno */

	/* While a thread feeds a run through a pipe of our own: */
	bool feeding, is_last;
	pthread_t feeder;
	int read_end, write_end;
	int run_ended; /* an eventfd */
};

struct repeated_input *repeated_input_create(void)
{
	struct repeated_input *input = xcalloc(1, sizeof(*input));
	struct stat status = {};

	fstat(STDIN_FILENO, &status);
	input->is_pipe = S_ISFIFO(status.st_mode);
	input->is_socket = S_ISSOCK(status.st_mode);
	input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	return input;
}

/* Returns false if the run ends first. */
static bool wait_for(const struct repeated_input *input, int fd, short event)
{
	struct pollfd fds[] = { { fd, event, 0 },
				{ input->run_ended, POLLIN, 0 } };

	return poll(fds, ARRAY_SIZE(fds), -1) > 0 && !fds[1].revents;
}

static bool write_to_run(const struct repeated_input *input, const char *bytes,
			 ssize_t size)
{
	while (size > 0 && wait_for(input, input->write_end, POLLOUT)) {
		ssize_t written = write(input->write_end, bytes, size);

		bytes += MAX(written, 0);
		size -= MAX(written, 0);
	}
	return !size;
}

/* Reads standard input, and keeps the bytes. Returns 0 when there are no more. */
static ssize_t read_and_keep(struct repeated_input *input, char *buffer,
			     size_t size)
{
	ssize_t got = read(STDIN_FILENO, buffer, size);

	if (got <= 0)
		return 0;
	if (!input->is_last &&
	    (!fwrite(buffer, got, 1, input->kept) || fflush(input->kept))) {
		input->keep_error = errno;
		return 0;
	}
	return got;
}

/* Copies the first bytes to the run, and leaves them in standard input too. */
static ssize_t peek_to_run(const struct repeated_input *input, char *buffer)
{
	ssize_t size;

	if (!wait_for(input, STDIN_FILENO, POLLIN))
		return 0;
	if (input->is_pipe)
		return tee(STDIN_FILENO, input->write_end, PIPE_BUF, 0);
	size = recv(STDIN_FILENO, buffer, PIPE_BUF, MSG_PEEK);
	return write_to_run(input, buffer, size) ? size : 0;
}

/*
 * Nothing is taken until the command shows that it reads, as the input may be
 * the rest of the script that runs us. Returns whether to feed it more.
 */
static bool await_first_read(struct repeated_input *input, char *buffer)
{
	ssize_t offered;
	int unread = 0;

	/* A pipe of one page is writable only when it is empty. */
	fcntl(input->write_end, F_SETPIPE_SZ, PIPE_BUF);
	offered = peek_to_run(input, buffer);
	if (offered <= 0)
		return false;
	wait_for(input, input->write_end, POLLOUT);
	fcntl(input->write_end, F_SETPIPE_SZ, USUAL_PIPE_BYTES);
	ioctl(input->write_end, FIONREAD, &unread);
	return unread < offered &&
	       read_and_keep(input, buffer, offered - unread);
}

static void *feed(void *argument)
{
	struct repeated_input *input = argument;
	char buffer[USUAL_PIPE_BYTES];
	bool more = true;
	off_t given = 0;
	ssize_t size;

	while (more && (size = pread(fileno(input->kept), buffer,
				     sizeof(buffer), given)) > 0) {
		more = write_to_run(input, buffer, size);
		given += size;
	}
	if (!given)
		more = await_first_read(input, buffer);
	while (more && wait_for(input, STDIN_FILENO, POLLIN)) {
		size = read_and_keep(input, buffer, sizeof(buffer));
		more = size && write_to_run(input, buffer, size);
	}
	close(input->write_end);
	return NULL;
}

static int cannot_keep(int error, struct error *err)
{
	return fail(
		err, "make room in /tmp, or redirect it from a file",
		"cannot keep standard input for the command's next run (%s)",
		strerror(error));
}

int repeated_input_begin_run(struct repeated_input *input, bool is_last,
			     int *fd, struct error *err)
{
	bool has_kept = input->kept && ftello(input->kept);
	int ends[2], error;

	*fd = STDIN_FILENO;
	if (input->start >= 0)
		lseek(STDIN_FILENO, input->start, SEEK_SET);
	if ((!input->is_pipe && !input->is_socket) || (is_last && !has_kept))
		return 0;
	if (!input->kept)
		input->kept = tmpfile();
	input->run_ended = input->kept ? eventfd(0, EFD_CLOEXEC) : -1;
	if (input->run_ended < 0 || pipe2(ends, O_CLOEXEC))
		return cannot_keep(errno, err);
	fcntl(fileno(input->kept), F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFL, O_NONBLOCK);
	/* So that a command under --as-user can open /dev/stdin. */
	invoker_give(ends[0]);
	*fd = input->read_end = ends[0];
	input->write_end = ends[1];
	input->is_last = is_last;
	error = thread_start(&input->feeder, feed, input);
	input->feeding = !error;
	return error ? cannot_keep(error, err) : 0;
}

int repeated_input_end_run(struct repeated_input *input, struct error *err)
{
	if (input->feeding) {
		eventfd_write(input->run_ended, 1);
		pthread_join(input->feeder, NULL);
		close(input->run_ended);
		close(input->read_end);
		input->feeding = false;
	}
	return input->keep_error ? cannot_keep(input->keep_error, err) : 0;
}

void repeated_input_destroy(struct repeated_input *input)
{
	if (!input)
		return;
	repeated_input_end_run(input, &(struct error){});
	if (input->kept)
		fclose(input->kept);
	free(input);
}
