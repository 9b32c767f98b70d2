// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cmd/stage.h"

const char *stage_line(enum stage stage)
{
	static const char *const lines[NR_STAGES] = {
		[STAGE_BOOTING] = "booting\n",
		[STAGE_UNTRACED] = "untraced\n",
		[STAGE_TRACED] = "traced\n",
		[STAGE_FINISHING] = "finishing\n",
	};

	return lines[stage];
}

/* The command must not inherit the variable: it may run maplescope itself. */
static const char *stages_path(void)
{
	static char *path;
	const char *value = getenv(STAGE_VARIABLE);

	if (value && !path) {
		path = xstrdup(value);
		unsetenv(STAGE_VARIABLE);
	}
	return path;
}

bool stages_are_watched(void)
{
	return stages_path();
}

/*
 * On virtiofs each of these calls waits for the host, and leaves no work for later.
 * The file cannot stay open, or the command's exec would wait for it to be flushed.
 * A failure costs only the display, so it is ignored.
 */
void stage_begin(enum stage stage)
{
	const char *path = stages_path(), *line = stage_line(stage);
	int fd;

	if (!path)
		return;
	fd = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return;
	(void)!write(fd, line, strlen(line));
	close(fd);
}
