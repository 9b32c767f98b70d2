// SPDX-License-Identifier: GPL-2.0-only
/*
 * busy_time COMMAND...: on a machine with one CPU, prints the nanoseconds that went to
 * anything but waiting while the command ran, interrupts included.
 *
 * The instruction clock leaps ahead in an idle guest. So this takes the idle task's
 * place, reads the clock over and over, and adds up the times that it was kept from it.
 */

#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Longer than a turn of the loop, and shorter than any interrupt. */
#define SHORTEST_ABSENCE_NS 200

static volatile sig_atomic_t has_ended;

static void note_end(int number)
{
	has_ended = number;
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv)
{
	long long busy = 0, before = now_ns();
	int status;

	if (argc < 2)
		errx(2, "give a command");
	signal(SIGCHLD, note_end);
	if (!fork()) {
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	if (sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}))
		err(1, "sched_setscheduler");
	while (!has_ended) {
		long long now = now_ns();

		if (now - before > SHORTEST_ABSENCE_NS)
			busy += now - before;
		before = now;
	}
	if (wait(&status) < 0 || status)
		errx(1, "%s failed", argv[1]);
	printf("%lld\n", busy);
	return 0;
}
