/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_OPTIONS_H
#define CMD_OPTIONS_H

#include <getopt.h>

#include "base/parse.h"
#include "base/strlist.h"

#define EXIT_USAGE 2

/* An option, and where its value goes: to each of the places that are set. */
struct option_row {
	const char *name;
	char letter; /* of its short form, if it has one */
	bool no_value; /* the value is then "yes" */
	/* Makes the value optional, and NULL if left out. Is the next word its value? */
	bool (*is_value)(const char *word);
	bool *flag, *given; /* set to true; a flag implies no_value */
	const char **text;
	struct strlist *list;
	struct strlist *pass_on; /* gets the option too, for another command */

	/* At most one of these. Each refuses a value that it cannot parse. */
	uint64_t *number, min, max;
	uint64_t *duration;
	double *percent;
	struct choices choices;
	int *choice; /* the index among those, if it is wanted */
	const char *what; /* names the option in errors; the default is --NAME */

	/* Called last, for any other check or effect. Returns -1 to refuse. */
	int (*then)(const struct option_row *row, const char *value,
		    struct error *err);
	void *context;
};

#define NO_OPTIONS (&(struct option_row){})

enum option_order {
	OPTIONS_ANYWHERE,
	OPTIONS_FIRST, /* they end at the first operand */
};

/*
 * @rows ends with an empty one. Returns -1 to go on, with the operands from
 * argv[optind]. Else it has printed @help or an error, and returns the status.
 */
int options_parse(int argc, char **argv, const struct option_row rows[],
		  enum option_order order, const char *help);

/* Both say what is wrong with the command line and return EXIT_USAGE. */
int usage_error(const char *command, const char *fmt, ...) PRINTF_LIKE(2, 3);
int bad_value(const struct error *err);

#endif
