// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"

static char **phrases;
static size_t nr_phrases;

const char *vphrase(const char *fmt, va_list args)
{
	char *text;

	if (vasprintf(&text, fmt, args) < 0)
		text = NULL;
	return *APPEND(phrases, nr_phrases) = must(text);
}

const char *phrase(const char *fmt, ...)
{
	const char *text;
	va_list args;

	va_start(args, fmt);
	text = vphrase(fmt, args);
	va_end(args);
	return text;
}

void phrases_free(void)
{
	while (nr_phrases)
		free(phrases[--nr_phrases]);
}

void phrase_append(const char **list, const char *separator, const char *item)
{
	for (size_t i = nr_phrases; **list && i--;) {
		if (phrases[i] == *list) {
			char *longer =
				xasprintf("%s%s%s", *list, separator, item);

			free(phrases[i]);
			*list = phrases[i] = longer;
			return;
		}
	}
	*list = phrase("%s", item);
}

void phrase_append_once(const char **list, const char *separator,
			const char *item)
{
	char *all = xasprintf("%s%s%s", separator, *list, separator);

	if (!strstr(all, phrase("%s%s%s", separator, item, separator)))
		phrase_append(list, separator, item);
	free(all);
}

const char *count_text(uint64_t count)
{
	if (count < 1000)
		return phrase("%" PRIu64, count);
	return phrase("%s,%03" PRIu64, count_text(count / 1000), count % 1000);
}

const char *counted_text(uint64_t count, const char *noun)
{
	return phrase("%s %s%s", count_text(count), noun,
		      count == 1 ? "" : "s");
}

const char *kib_text(uint64_t bytes)
{
	return bytes % 1024 ? counted_text(bytes, "byte") :
			      phrase("%s KiB", count_text(bytes / 1024));
}
