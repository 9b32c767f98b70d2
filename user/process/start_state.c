// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process/start_state.h"

#define FIRST_OTHER_FILE (STDERR_FILENO + 1)

struct start_state {
	sigset_t blocked;
	struct sigaction on_sigpipe;
	struct rlimit file_limit;
	/* The descriptors that a command inherits, besides its three streams */
	bool files_are_known;
	size_t nr_files;
	int files[];
};

static struct start_state *list_files(void)
{
	struct start_state *state = xcalloc(1, sizeof(*state));
	DIR *listing = opendir("/proc/self/fd");

	if (!listing)
		return state;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd < FIRST_OTHER_FILE || fcntl(fd, F_GETFD) & FD_CLOEXEC)
			continue;
		state = xreallocarray(state, 1,
				      sizeof(*state) + (state->nr_files + 1) *
							       sizeof(fd));
		state->files[state->nr_files++] = fd;
	}
	closedir(listing);
	state->files_are_known = true;
	return state;
}

struct start_state *start_state_save(void)
{
	struct start_state *state = list_files();

	sigprocmask(SIG_BLOCK, NULL, &state->blocked);
	sigaction(SIGPIPE, NULL, &state->on_sigpipe);
	getrlimit(RLIMIT_NOFILE, &state->file_limit);
	return state;
}

void start_state_restore(const struct start_state *state)
{
	/* Libraries, such as libdw, open files without O_CLOEXEC. */
	if (state->files_are_known)
		syscall(SYS_close_range, FIRST_OTHER_FILE, ~0U,
			CLOSE_RANGE_CLOEXEC);
	for (size_t i = 0; i < state->nr_files; i++)
		fcntl(state->files[i], F_SETFD, 0);
	setrlimit(RLIMIT_NOFILE, &state->file_limit);
	sigaction(SIGPIPE, &state->on_sigpipe, NULL);
	sigprocmask(SIG_SETMASK, &state->blocked, NULL);
}
