// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "bench/bench.h"
#include "util/parse.h"

enum kind {
	NUMBER,
	SIZE,
	CHOICE,
	TEXT
};

static const struct {
	const char *name;
	enum kind kind;
	uint64_t min, max;
	const char *choices[4];
} params[NR_PARAMS] = {
	[PARAM_OPS] = { "ops", NUMBER, 1, 1ULL << 40, {} },
	[PARAM_SEED] = { "seed", NUMBER, 0, UINT64_MAX, {} },
	[PARAM_MODE] = { "mode", CHOICE, .choices = { "process", "thread" } },
	[PARAM_TASKS] = { "tasks", NUMBER, 1, 10000, {} },
	[PARAM_PADDING] = { "padding", NUMBER, 0, 1 << 24, {} },
	[PARAM_ORDER] = { "order", CHOICE,
			  .choices = { "ascending", "descending", "random" } },
	[PARAM_MAPPINGS] = { "mappings", NUMBER, 1, 1 << 24, {} },
	[PARAM_VMAS] = { "vmas", NUMBER, 1, 1 << 24, {} },
	[PARAM_DEVICE] = { "device", .kind = TEXT },
	[PARAM_SIZE] = { "size", .kind = SIZE },
};

const char *param_name(enum param param)
{
	return params[param].name;
}

int param_set(struct bench *bench, enum param param, const char *text,
	      struct error *err)
{
	uint64_t *value = &bench->value[param];
	char what[32];
	int choice;

	snprintf(what, sizeof(what), "--%s", params[param].name);
	bench->text[param] = text;
	switch (params[param].kind) {
	case NUMBER:
		return parse_number(what, text, params[param].min,
				    params[param].max, value, err);
	case SIZE:
		return parse_size(what, text, value, err);
	case CHOICE:
		choice = parse_row(what, text, params[param].choices, err);
		*value = choice;
		return choice < 0 ? -1 : 0;
	default:
		return 0;
	}
}
