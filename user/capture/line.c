// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "capture/line.h"
#include "capture/words.h"

#define SPACES " \t\r\n"
#define SEE_FORMAT "see docs/capture-format.md"
/* A bulk fill allocates all its nodes first. */
#define MAX_BULK_COUNT (1 << 24)

char *capture_next_word(char **rest)
{
	char *word = *rest + strspn(*rest, SPACES);
	char *end = word + strcspn(word, SPACES "#");

	*rest = *end && *end != '#' ? end + 1 : end;
	*end = '\0';
	return *word ? word : NULL;
}

int capture_expect_no_more(char **rest, struct error *err)
{
	const char *word = capture_next_word(rest);

	return word ? fail(err, "remove it, or start a comment with #",
			   "'%.40s' is one word too many", word) :
		      0;
}

static int read_number(const char *word, const char *what, uint64_t least,
		       uint64_t most, uint64_t *number, struct error *err)
{
	const char *remedy = "write it in decimal, or in hexadecimal after 0x";
	bool is_hex = word && !strncasecmp(word, "0x", 2);
	char *end;

	if (!word)
		return fail(err, SEE_FORMAT, "%s is missing", what);
	errno = 0;
	*number = strtoull(word, &end, is_hex ? 16 : 10);
	if (!isdigit((unsigned char)*word) || *end)
		return fail(err, remedy, "%s, '%.40s', is not a number", what,
			    word);
	/* As /proc/PID/maps has it, it would be hexadecimal. */
	if (!is_hex && word[0] == '0' && word[1])
		return fail(
			err, remedy,
			"%s, '%.40s', starts with 0, so its base is unclear",
			what, word);
	if (errno || *number < least || *number > most)
		return fail(err, SEE_FORMAT,
			    "%s, %.40s, is not from %" PRIu64 " to %" PRIu64,
			    what, word, least, most);
	return 0;
}

int capture_parse_number(char **rest, const char *what, uint64_t least,
			 uint64_t most, uint64_t *number, struct error *err)
{
	return read_number(capture_next_word(rest), what, least, most, number,
			   err);
}

static int find_name(const char *word, const char *const names[], int count)
{
	for (int i = 0; word && i < count; i++)
		if (!strcasecmp(word, names[i]))
			return i;
	return -1;
}

static int parse_tree(char **rest, const char *what, uint32_t *tree,
		      struct error *err)
{
	uint64_t number = 0;
	int status = capture_parse_number(rest, what, 1, MAX_TREE_NUMBER,
					  &number, err);

	*tree = (uint32_t)number;
	return status;
}

static int parse_range(char **rest, struct capture_event *event,
		       struct error *err)
{
	const char *word;
	uint64_t size = 0;

	if (capture_parse_number(rest, "the first index", 0, UINT64_MAX,
				 &event->first, err))
		return -1;
	word = capture_next_word(rest);
	event->last = UINT64_MAX;
	if (word && !strcasecmp(word, CAPTURE_SIZE_TO_END))
		return 0;
	if (read_number(word, "the size", 1, UINT64_MAX, &size, err))
		return -1;
	if (__builtin_add_overflow(event->first, size - 1, &event->last))
		return fail(err, "give a size, not a last index, or 'max'",
			    "the range runs past the last index");
	return 0;
}

static int parse_path(char **rest, struct capture_event *event,
		      struct error *err)
{
	const char *word = capture_next_word(rest);
	int path = word ? find_name(word, capture_path_names, NR_STORE_PATHS) :
			  PATH_UNKNOWN;

	if (path < 0)
		return fail(err, "name one such as node_store, or leave it out",
			    "there is no path '%.40s'", word);
	event->path = (uint8_t)path;
	return 0;
}

static int parse_tree_kind(char **rest, struct capture_event *event,
			   struct error *err)
{
	int kind = find_name(capture_next_word(rest), capture_tree_kind_names,
			     NR_CAPTURE_TREE_KINDS);

	if (kind < 0)
		return fail(err, "write vma, gaps or plain after its number",
			    "the new tree's kind is missing or unknown");
	event->tree_kind = (uint8_t)kind;
	return 0;
}

static int parse_operands(char **rest, struct capture_event *event,
			  struct error *err)
{
	if (event->kind == CAPTURE_LOST)
		return capture_parse_number(rest, "the count", 1, 1ULL << 48,
					    &event->count, err);
	if (parse_tree(rest, "the tree", &event->tree, err))
		return -1;
	switch (event->kind) {
	case CAPTURE_NEW:
		return parse_tree_kind(rest, event, err);
	case CAPTURE_COPY:
		return parse_tree(rest, "the original", &event->original, err);
	case CAPTURE_BULK:
		return capture_parse_number(rest, "the count", 0,
					    MAX_BULK_COUNT, &event->count, err);
	case CAPTURE_MAPPED:
		return parse_range(rest, event, err);
	case CAPTURE_SET:
	case CAPTURE_CLEAR:
		return parse_range(rest, event, err) ?:
			       parse_path(rest, event, err);
	default:
		return 0;
	}
}

int capture_parse_event(const char *keyword, char *rest,
			struct capture_event *event, struct error *err)
{
	int kind =
		find_name(keyword, capture_event_names, NR_CAPTURE_EVENT_KINDS);

	if (kind < 0)
		return fail(
			err,
			"start it with new, set, clear, domain, alloc, free or another word of docs/capture-format.md",
			"there is no event '%.40s'", keyword);
	*event = (struct capture_event){ .kind = (uint8_t)kind,
					 .path = PATH_UNKNOWN };
	return parse_operands(&rest, event, err) ?:
		       capture_expect_no_more(&rest, err);
}
