// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files/paths.h"
#include "process/script.h"
#include "process/supervisor.h"

void script_set(const char *name, const char *value)
{
	setenv(name, value ? value : "", 1);
}

void script_set_number(const char *name, uint64_t value)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64, value);
	script_set(name, text);
}

static char *find_script(const char *program, const char *name)
{
	/* Installed, and in the source tree */
	static const char *const places[] = { "../share/maplescope", ".." };
	const char *slash = strrchr(program, '/');

	for (size_t i = 0; slash && i < ARRAY_SIZE(places); i++) {
		char *path = xasprintf("%.*s/%s/scripts/%s",
				       (int)(slash - program), program,
				       places[i], name);

		if (!access(path, X_OK))
			return path;
		free(path);
	}
	return NULL;
}

int script_exec(const char *name, char *const args[], struct error *err)
{
	char *program = own_path(), **argv;
	size_t count = 0;

	while (args[count])
		count++;
	argv = xcalloc(count + 2, sizeof(*argv));
	memcpy(argv + 1, args, count * sizeof(*argv));
	argv[0] = find_script(program, name);
	script_set("MAPLESCOPE", program);
	if (argv[0])
		supervise(argv);
	fail(err,
	     "run an installed maplescope, or build/maplescope in its source tree",
	     "cannot run the script '%s' that goes with %s (%s)", name, program,
	     strerror(errno));
	free(argv[0]);
	free(argv);
	free(program);
	return -1;
}
