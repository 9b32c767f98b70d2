// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "base/phrase.h"
#include "capture/iova_line.h"
#include "capture/line.h"
#include "kmod/uapi.h"

/* In place of the name of an allocation that got nothing. */
#define FAILED "failed"
/* The kernel takes any power of two up to the size of its pages. */
#define MAX_GRANULE 65536

/* What a line has after its keyword, in this order. */
enum {
	HAS_COUNT = 1 << 0,
	HAS_DOMAIN = 1 << 1,
	HAS_GRANULE = 1 << 2,
	HAS_NAME = 1 << 3,
	HAS_FIRST = 1 << 4,
	HAS_PAGES = 1 << 5,
	HAS_LIMIT = 1 << 6,
	/* These may be left out, and come in any order. */
	MAY_BE_PARTIAL = 1 << 7,
	MAY_BE_UNALIGNED = 1 << 8,
	MAY_NEVER_FLUSH = 1 << 9,
	MAY_HAVE_CPU = 1 << 10,
	MAY_HAVE_CALLER = 1 << 11,
};

#define A_CALL (HAS_DOMAIN | HAS_NAME | MAY_HAVE_CPU | MAY_HAVE_CALLER)

static const struct {
	const char *keyword;
	unsigned int words;
} forms[NR_IOVA_EVENT_KINDS] = {
	[IOVA_DOMAIN] = { "domain", HAS_DOMAIN | HAS_GRANULE | HAS_FIRST |
					    MAY_BE_PARTIAL },
	[IOVA_DOMAIN_END] = { "domain-end", HAS_DOMAIN },
	[IOVA_HELD] = { "held", HAS_DOMAIN | HAS_FIRST | HAS_PAGES },
	[IOVA_CURSOR] = { "cursor", HAS_DOMAIN | HAS_FIRST },
	[IOVA_CACHED] = { "cached", HAS_DOMAIN | HAS_NAME | MAY_HAVE_CPU },
	[IOVA_RESERVE] = { "reserve", HAS_DOMAIN | HAS_FIRST | HAS_PAGES },
	[IOVA_ALLOC] = { "alloc",
			 A_CALL | HAS_PAGES | HAS_LIMIT | MAY_BE_UNALIGNED },
	[IOVA_ALLOC_FAST] = { "alloc-fast", A_CALL | HAS_PAGES | HAS_LIMIT |
						    MAY_NEVER_FLUSH },
	[IOVA_FREE] = { "free", A_CALL },
	[IOVA_FREE_FAST] = { "free-fast", A_CALL },
	[IOVA_CALLS_LOST] = { "calls-lost", HAS_COUNT },
	[IOVA_CALLS_FULL] = { "calls-full", 0 },
};

int iova_event_kind_named(const char *keyword)
{
	for (int kind = 0; kind < NR_IOVA_EVENT_KINDS; kind++)
		if (!strcasecmp(keyword, forms[kind].keyword))
			return kind;
	return -1;
}

const char *iova_event_name(enum iova_event_kind kind)
{
	return forms[kind].keyword;
}

static bool has(const struct iova_event *event, unsigned int word)
{
	return forms[event->kind].words & word;
}

static int parse_granule(char **rest, struct iova_event *event,
			 struct error *err)
{
	if (capture_parse_number(rest, "the granule", 1, MAX_GRANULE,
				 &event->granule, err))
		return -1;
	if (!powerof2(event->granule))
		return fail(err, "give the bytes in a page, usually 4096",
			    "the granule, %" PRIu64 ", is not a power of two",
			    event->granule);
	return 0;
}

static int parse_name(char **rest, struct iova_event *event, struct error *err)
{
	char *word = capture_next_word(rest);

	event->has_failed = has(event, HAS_LIMIT) && !strcasecmp(word, FAILED);
	return event->has_failed ?
		       0 :
		       capture_parse_number(&word, "the range's name", 0,
					    UINT64_MAX, &event->name, err);
}

static int parse_operands(char **rest, struct iova_event *event,
			  struct error *err)
{
	uint64_t domain = 0;

	if (has(event, HAS_COUNT))
		return capture_parse_number(rest, "the count", 1, 1ULL << 48,
					    &event->count, err);
	if ((has(event, HAS_DOMAIN) &&
	     capture_parse_number(rest, "the domain", 1, MAX_DOMAIN_NUMBER,
				  &domain, err)) ||
	    (has(event, HAS_GRANULE) && parse_granule(rest, event, err)) ||
	    (has(event, HAS_NAME) && parse_name(rest, event, err)) ||
	    /* An allocator returns page 0 for failure, so no domain starts there. */
	    (has(event, HAS_FIRST) &&
	     capture_parse_number(rest, "the first page",
				  event->kind == IOVA_DOMAIN ||
					  event->kind == IOVA_CURSOR,
				  UINT64_MAX, &event->first, err)) ||
	    (has(event, HAS_PAGES) &&
	     capture_parse_number(rest, "the number of pages", 1, UINT64_MAX,
				  &event->pages, err)) ||
	    (has(event, HAS_LIMIT) &&
	     capture_parse_number(rest, "the limit", 0, UINT64_MAX,
				  &event->limit, err)))
		return -1;
	event->domain = (uint16_t)domain;
	if (event->kind == IOVA_HELD)
		event->name = event->first;
	return 0;
}

static const struct {
	unsigned int word;
	const char *text; /* a number follows a final = */
	uint64_t most;
} options[] = {
	{ MAY_BE_PARTIAL, "partial", 0 },
	{ MAY_BE_UNALIGNED, "unaligned", 0 },
	{ MAY_NEVER_FLUSH, "no-flush", 0 },
	{ MAY_HAVE_CPU, "cpu=", MAX_CAPTURED_CPU },
	{ MAY_HAVE_CALLER, "caller=", MS_NR_IOVA_CALLERS - 1 },
};

static int no_such_option(const struct iova_event *event, const char *word,
			  struct error *err)
{
	const char *known = "";

	for_each_in(option, options, ARRAY_SIZE(options))
		if (has(event, option->word))
			phrase_append(&known, ", ",
				      phrase("%s%s", option->text,
					     option->most ? "N" : ""));
	return fail(err,
		    *known ? phrase("remove it, or write one of: %s", known) :
			     "remove it, or start a comment with #",
		    "'%.40s' is no option of '%s'", word,
		    forms[event->kind].keyword);
}

/* Returns the option's bit, or -1. */
static int parse_option(char *word, const struct iova_event *event,
			uint64_t *number, struct error *err)
{
	for_each_in(option, options, ARRAY_SIZE(options)) {
		size_t length = strlen(option->text);
		char *value;

		if (!has(event, option->word) ||
		    strncasecmp(word, option->text, length + !option->most) !=
			    0)
			continue;
		value = word + length;
		if (option->most &&
		    capture_parse_number(&value,
					 option->word == MAY_HAVE_CPU ?
						 "the CPU" :
						 "the caller",
					 0, option->most, number, err))
			return -1;
		return (int)option->word;
	}
	return no_such_option(event, word, err);
}

static int parse_options(char **rest, struct iova_event *event,
			 struct error *err)
{
	int given = 0;
	char *word;

	while ((word = capture_next_word(rest))) {
		uint64_t number = 0;
		int option = parse_option(word, event, &number, err);

		if (option < 0)
			return -1;
		if (given & option)
			return fail(err, "keep one of the two",
				    "'%.40s' repeats an option", word);
		given |= option;
		if (option == MAY_HAVE_CPU)
			event->cpu = (uint16_t)number;
		else if (option == MAY_HAVE_CALLER)
			event->caller = (uint8_t)number;
	}
	event->is_partial = given & MAY_BE_PARTIAL;
	event->is_unaligned = given & MAY_BE_UNALIGNED;
	event->never_flushes = given & MAY_NEVER_FLUSH;
	return 0;
}

static bool starts_with_option(const char *text)
{
	for_each_in(option, options, ARRAY_SIZE(options))
		if (!strncasecmp(text, option->text, strlen(option->text)))
			return true;
	return false;
}

/* The words of @rest that come before its options. */
static unsigned int count_fields(const char *rest)
{
	char *copy = xstrdup(rest), *unread = copy, *word;
	unsigned int count = 0;

	while ((word = capture_next_word(&unread)) && !starts_with_option(word))
		count++;
	free(copy);
	return count;
}

/* Most fields are numbers, so there is no telling which one is missing. */
static int check_no_field_is_missing(const struct iova_event *event,
				     const char *rest, struct error *err)
{
	/* In the order of the HAS_ bits. */
	static const char *const fields[] = { "COUNT", "DOMAIN", "GRANULE",
					      "NAME",  "FIRST",	 "PAGES",
					      "LIMIT" };
	unsigned int given = count_fields(rest), needed = 0;
	const char *form = forms[event->kind].keyword;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		needed += has(event, 1U << i);
	if (given >= needed)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (has(event, 1U << i))
			form = phrase("%s %s", form,
				      event->kind == IOVA_DOMAIN &&
						      1U << i == HAS_FIRST ?
					      "START" :
					      fields[i]);
	return fail(err, phrase("write it as '%s'", form), "%s missing",
		    needed - given == 1 ?
			    "a field is" :
			    phrase("%u fields are", needed - given));
}

int iova_event_parse(enum iova_event_kind kind, char *rest,
		     struct iova_event *event, struct error *err)
{
	*event = (struct iova_event){ .kind = (uint8_t)kind };
	if (check_no_field_is_missing(event, rest, err))
		return -1;
	return parse_operands(&rest, event, err) ?:
		       parse_options(&rest, event, err);
}

static size_t PRINTF_LIKE(3, 4)
	print_if(bool is_wanted, FILE *out, const char *fmt, ...)
{
	va_list args;
	int bytes;

	if (!is_wanted)
		return 0;
	va_start(args, fmt);
	bytes = vfprintf(out, fmt, args);
	va_end(args);
	return bytes < 0 ? 0 : (size_t)bytes;
}

size_t iova_event_write(FILE *out, const struct iova_event *event)
{
	size_t size = print_if(true, out, "%s", forms[event->kind].keyword);

	size += print_if(has(event, HAS_COUNT), out, " %" PRIu64, event->count);
	size += print_if(has(event, HAS_DOMAIN), out, " %u", event->domain);
	size += print_if(has(event, HAS_GRANULE), out, " %" PRIu64,
			 event->granule);
	size += print_if(event->has_failed, out, " " FAILED);
	size += print_if(has(event, HAS_NAME) && !event->has_failed, out,
			 " %#" PRIx64, event->name);
	size += print_if(has(event, HAS_FIRST), out, " %#" PRIx64,
			 event->first);
	size += print_if(has(event, HAS_PAGES), out, " %" PRIu64, event->pages);
	size += print_if(has(event, HAS_LIMIT), out, " %#" PRIx64,
			 event->limit);
	size += print_if(event->is_partial, out, " partial");
	size += print_if(event->is_unaligned, out, " unaligned");
	size += print_if(event->never_flushes, out, " no-flush");
	size += print_if(event->cpu, out, " cpu=%u", event->cpu);
	size += print_if(event->caller, out, " caller=%u", event->caller);
	return size + print_if(true, out, "\n");
}
