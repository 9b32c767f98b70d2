// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"

int fail(struct error *err, const char *remedy, const char *cause_fmt, ...)
{
	va_list args;

	va_start(args, cause_fmt);
	vsnprintf(err->cause, sizeof(err->cause), cause_fmt, args);
	va_end(args);
	snprintf(err->remedy, sizeof(err->remedy), "%s", remedy);
	return -1;
}

int error_print(const struct error *err)
{
	notice("%s; %s", err->cause, err->remedy);
	return EXIT_FAILURE;
}

void notice(const char *fmt, ...)
{
	char message[1024], *safe;
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	safe = text_escape(message);
	fprintf(stderr, "maplescope: %s\n", safe);
	free(safe);
}
