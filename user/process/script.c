// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/strlist.h"
#include "files/infile.h"
#include "files/paths.h"
#include "process/child.h"
#include "process/orphans.h"
#include "process/script.h"
#include "process/supervisor.h"

static const char *find_script(const char *name)
{
	/* Installed, and in the source tree */
	static const char *const places[] = { "../share/maplescope", ".." };
	const char *program = own_path(), *slash = strrchr(program, '/');

	for (size_t i = 0; slash && i < ARRAY_SIZE(places); i++) {
		const char *path = phrase("%.*s/%s/scripts/%s",
					  (int)(slash - program), program,
					  places[i], name);

		if (!access(path, X_OK))
			return path;
	}
	return NULL;
}

static int cannot_run(const char *name, struct error *err)
{
	return fail(
		err,
		"run an installed maplescope, or build/maplescope in its source tree",
		"cannot run the script '%s' that goes with %s (%s)", name,
		own_path(), strerror(errno));
}

/* Sets the script's variables in our own environment, and fills @argv. */
static int prepare(const char *name, const struct script_option *option,
		   char *const args[], struct strlist *argv, struct error *err)
{
	const char *path = find_script(name);

	if (!path)
		return cannot_run(name, err);
	for (; option->name; option++)
		setenv(phrase("OPTION_%s", option->name), option->value ?: "",
		       1);
	setenv("MAPLESCOPE", own_path(), 1);
	strlist_add(argv, path);
	strlist_extend(argv, args);
	return 0;
}

int script_exec(const char *name, const struct script_option options[],
		char *const args[], struct error *err)
{
	AUTO_FREE struct strlist argv = {};

	if (prepare(name, options, args, &argv, err))
		return -1;
	if (!supervisor_start(NULL))
		execv(argv.items[0], argv.items);
	return cannot_run(name, err);
}

int script_start(const char *name, const struct script_option options[],
		 char *const args[], struct child *child, struct error *err)
{
	AUTO_FREE struct strlist argv = {};

	if (prepare(name, options, args, &argv, err))
		return -1;
	*child =
		(struct child){ .ends_with_parent = true,
				.output = memfd_create("output", MFD_CLOEXEC) };
	if (child->output < 0)
		return cannot_start(name, err);
	if (child_fork(child, argv.items, err) || child_release(child, err)) {
		close(child->output);
		return -1;
	}
	child->program = name;
	return 0;
}

int script_finish(struct child *child, const char **output)
{
	int status = child_wait(child);

	lseek(child->output, 0, SEEK_SET);
	*output = read_text_and_close(child->output);
	return status;
}

void script_cancel(struct child *child)
{
	/* A shell does not act on a signal until the command that it waits for has ended. */
	while (!child_ended(child)) {
		kill(child->pid, SIGTERM);
		signal_descendants(child->pid, SIGTERM);
		usleep(20000);
	}
	close(child->output);
}

int script_read(const char *name, const struct script_option options[],
		char *const args[], const char **output, struct error *err)
{
	struct child child;

	return script_start(name, options, args, &child, err) ?:
		       script_finish(&child, output);
}
