// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/text.h"
#include "capture/words.h"
#include "capture/writer.h"

/* A failure stays in the stream, for whoever closes it. */
#define PRINT(out, ...)                                \
	({                                             \
		int bytes = fprintf(out, __VA_ARGS__); \
		bytes < 0 ? 0 : (size_t)bytes;         \
	})

static size_t write_text(FILE *out, const char *keyword, const char *text)
{
	char *escaped;
	size_t size;

	if (!text)
		return 0;
	escaped = text_escape(text);
	size = PRINT(out, "%s %s\n", keyword, escaped);
	free(escaped);
	return size;
}

size_t capture_write_heading(FILE *out, const struct capture_origin *origin)
{
	size_t size = PRINT(out, CAPTURE_MAGIC " %d\n", CAPTURE_VERSION);

	size += write_text(out, "kernel", origin->kernel);
	size += write_text(out, "source", origin->source);
	return size + write_text(out, "command", origin->command);
}

/* A size repeats where a last index does not, so the file compresses better. */
static size_t write_range(FILE *out, const struct capture_event *event)
{
	const char *name = capture_event_names[event->kind];
	bool has_path = event->kind != CAPTURE_MAPPED &&
			event->path != PATH_UNKNOWN;
	const char *space = has_path ? " " : "",
		   *path = has_path ? capture_path_names[event->path] : "";

	if (event->last == UINT64_MAX)
		return PRINT(out,
			     "%s %" PRIu32 " %#" PRIx64 " " CAPTURE_SIZE_TO_END
			     "%s%s\n",
			     name, event->tree, event->first, space, path);
	return PRINT(out, "%s %" PRIu32 " %#" PRIx64 " %#" PRIx64 "%s%s\n",
		     name, event->tree, event->first,
		     event->last - event->first + 1, space, path);
}

size_t capture_write_event(FILE *out, const struct capture_event *event)
{
	const char *name = capture_event_names[event->kind];

	switch (event->kind) {
	case CAPTURE_MAPPED:
	case CAPTURE_SET:
	case CAPTURE_CLEAR:
		return write_range(out, event);
	case CAPTURE_NEW:
		return PRINT(out, "%s %" PRIu32 " %s\n", name, event->tree,
			     capture_tree_kind_names[event->tree_kind]);
	case CAPTURE_COPY:
		return PRINT(out, "%s %" PRIu32 " %" PRIu32 "\n", name,
			     event->tree, event->original);
	case CAPTURE_BULK:
		return PRINT(out, "%s %" PRIu32 " %" PRIu64 "\n", name,
			     event->tree, event->count);
	case CAPTURE_LOST:
		return PRINT(out, "%s %" PRIu64 "\n", name, event->count);
	default:
		return PRINT(out, "%s %" PRIu32 "\n", name, event->tree);
	}
}

size_t capture_write_comment(FILE *out, const char *text)
{
	return write_text(out, "#", text);
}

size_t capture_write_end(FILE *out, enum capture_ending ending)
{
	return PRINT(out, "end%s\n", ending == CAPTURE_FULL ? " full" : "");
}
