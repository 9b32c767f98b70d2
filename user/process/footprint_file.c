// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/phrase.h"
#include "process/footprint_file.h"

#define VARIABLE "MAPLESCOPE_FOOTPRINTS"
#define NAME "maplescope-footprints"
#define LINK_TEXT "/memfd:" NAME " (deleted)"
#define MAX_LINE 256
#define ENGINE_LETTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/*
 * It is named through /proc, as a descriptor would be closed by many a program in
 * between, and a file in /tmp would be left behind by a recorder that is killed.
 */
FILE *footprint_file_create(struct child *child)
{
	int fd = memfd_create(NAME, MFD_CLOEXEC);

	if (fd < 0) {
		notice("cannot make a file for the memory of the workload's trees (%s), so the recording will lack it",
		       strerror(errno));
		return NULL;
	}
	child->variable = phrase(VARIABLE "=/proc/%d/fd/%d", getpid(), fd);
	return must(fdopen(fd, "r"));
}

static bool parse(const char *text, struct footprint_line *line)
{
	uint64_t *const figures[] = { &line->nodes_allocated, &line->live_nodes,
				      &line->live_bytes,      &line->leaf_slots,
				      &line->leaf_slots_used, &line->height };
	size_t length = strspn(text, ENGINE_LETTERS);
	char *end;

	if (!length || length >= sizeof(line->engine))
		return false;
	snprintf(line->engine, sizeof(line->engine), "%.*s", (int)length, text);
	text += length;
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++, text = end) {
		*figures[i] = strtoull(text, &end, 10);
		if (end == text || *figures[i] > INT64_MAX)
			return false;
	}
	return true;
}

bool footprint_file_read(FILE *file, struct footprint_line *line)
{
	char text[MAX_LINE];

	while (fgets(text, sizeof(text), file))
		if (parse(text, line))
			return true;
	return false;
}

/* In another PID namespace, or once the recorder has gone, it may be another's file. */
static bool is_the_recorders(const char *path)
{
	char target[sizeof(LINK_TEXT) + 1] = "";

	return readlink(path, target, sizeof(target) - 1) > 0 &&
	       !strcmp(target, LINK_TEXT);
}

/* It allocates nothing, so that it adds no store to the recording. */
void footprint_file_add(const struct footprint_line *line)
{
	const char *path = getenv(VARIABLE);
	char text[MAX_LINE];
	int fd = -1, length;

	if (!path)
		return;
	length = snprintf(text, sizeof(text),
			  "%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
			  " %" PRIu64 " %" PRIu64 "\n",
			  line->engine, line->nodes_allocated, line->live_nodes,
			  line->live_bytes, line->leaf_slots,
			  line->leaf_slots_used, line->height);
	if (is_the_recorders(path))
		fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd < 0 || write(fd, text, length) != length)
		notice("cannot reach the recorder through %s, so the recording will lack the nodes of engine %s; run 'bench' as the same user, with the same /proc",
		       path, line->engine);
	if (fd >= 0)
		close(fd);
}
