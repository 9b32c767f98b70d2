// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
#include "cmd/options.h"

#define MAX_OPTIONS 32

int usage_error(const char *command, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	notice("%.511s; see 'maplescope %s --help'", vphrase(fmt, args),
	       command);
	va_end(args);
	return EXIT_USAGE;
}

int bad_value(const struct error *err)
{
	error_print(err);
	return EXIT_USAGE;
}

static bool takes_value(const struct option_row *row)
{
	return !row->no_value && !row->flag;
}

static int argument_kind(const struct option_row *row)
{
	if (row->is_value)
		return optional_argument;
	return takes_value(row) ? required_argument : no_argument;
}

/* getopt_long() finds an optional value only after "=". */
static const char *take_value(const struct option_row *row, char **argv)
{
	if (row->is_value && !optarg && argv[optind] &&
	    row->is_value(argv[optind]))
		return argv[optind++];
	return takes_value(row) ? optarg : "yes";
}

/* What getopt_long() is to return for it: its letter, or a number above all letters. */
static int code_of(const struct option_row rows[], size_t index)
{
	return rows[index].letter ?: UCHAR_MAX + 1 + (int)index;
}

static int parse_value(const struct option_row *row, const char *what,
		       const char *value, struct error *err)
{
	int choice;

	if (row->number)
		return parse_number(what, value, row->min, row->max,
				    row->number, err);
	if (row->duration)
		return parse_duration(what, value, row->duration, err);
	if (row->percent)
		return parse_percent(what, value, row->percent, err);
	if (!row->choices.table)
		return 0;
	choice = parse_choice(what, value, row->choices, err);
	if (choice < 0)
		return -1;
	if (row->choice)
		*row->choice = choice;
	return 0;
}

static int apply(const struct option_row *row, const char *value,
		 struct error *err)
{
	char option[32];

	snprintf(option, sizeof(option), "--%s", row->name);
	if (row->flag)
		*row->flag = true;
	if (row->given)
		*row->given = true;
	if (row->text)
		*row->text = value;
	if (row->list)
		strlist_add(row->list, value);
	if (row->pass_on)
		strlist_add(row->pass_on, option);
	if (row->pass_on && takes_value(row))
		strlist_add(row->pass_on, value);
	if (parse_value(row, row->what ?: option, value, err))
		return -1;
	return row->then ? row->then(row, value, err) : 0;
}

/* For what getopt_long() returns when no row fits. */
static int refuse(char **argv, int code)
{
	const char *word = argv[optind - 1];

	if (code == ':')
		return usage_error(argv[0], "%s needs a value", word);
	if (optopt && strncmp(word, "--", 2) != 0)
		return usage_error(argv[0], "there is no option -%c", optopt);
	return usage_error(argv[0], "there is no option %s", word);
}

/* It leaves the heap alone where it can, as that of "bench" is part of the workload. */
int options_parse(int argc, char **argv, const struct option_row rows[],
		  enum option_order order, const char *help)
{
	struct option longs[MAX_OPTIONS + 2] = { { "help", .val = 'h' } };
	char shorts[2 * MAX_OPTIONS + sizeof("+:h")] = "";
	char *end = stpcpy(shorts, order == OPTIONS_FIRST ? "+:h" : ":h");
	struct error err;
	int code;

	for (size_t i = 0; rows[i].name; i++) {
		assert(i < MAX_OPTIONS);
		longs[i + 1] = (struct option){ rows[i].name,
						argument_kind(&rows[i]), NULL,
						code_of(rows, i) };
		if (rows[i].letter)
			*end++ = rows[i].letter;
		if (rows[i].letter && takes_value(&rows[i]))
			*end++ = ':';
	}
	while ((code = getopt_long(argc, argv, shorts, longs, NULL)) != -1) {
		if (code == ':' || code == '?')
			return refuse(argv, code);
		if (code == 'h') {
			fputs(help, stdout);
			return EXIT_SUCCESS;
		}
		for (size_t i = 0; rows[i].name; i++)
			if (code == code_of(rows, i) &&
			    apply(&rows[i], take_value(&rows[i], argv), &err))
				return bad_value(&err);
	}
	return -1;
}
