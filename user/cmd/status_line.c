// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/status_line.h"
#include "process/supervisor.h"

#define ERASE_LINE "\r\033[K"

/* Empty while there is no line */
static char shown[160];

bool status_line_is_possible(void)
{
	const char *terminal = getenv("TERM");

	return isatty(STDERR_FILENO) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

/* The line that the cursor is on is then the shell's, or another program's. */
static bool is_in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

static void erase(void)
{
	if (!is_in_background())
		(void)!write(STDERR_FILENO, ERASE_LINE, sizeof(ERASE_LINE) - 1);
}

static void erase_and_die(int number)
{
	erase();
	signal(number, SIG_DFL);
	raise(number);
}

static void on_stop_signals(void (*handler)(int))
{
	sigset_t signals = stop_signals();

	for (int number = 1; number < NSIG; number++)
		if (sigismember(&signals, number) == 1)
			signal(number, handler);
}

static int terminal_columns(void)
{
	struct winsize size = {};

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	return size.ws_col ?: 80;
}

void status_line_show(const char *text)
{
	if (!strcmp(text, shown) || is_in_background())
		return;
	if (!*shown)
		on_stop_signals(erase_and_die);
	snprintf(shown, sizeof(shown), "%s", text);
	/* A line that wrapped could not be erased. */
	fprintf(stderr, ERASE_LINE "%.*s", terminal_columns() - 1, shown);
}

void status_line_clear(void)
{
	if (!*shown)
		return;
	erase();
	*shown = '\0';
	on_stop_signals(SIG_DFL);
}
