// SPDX-License-Identifier: GPL-2.0-only
/* The options of "maplescope bench". */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/phrase.h"
#include "bench/bench.h"
#include "ops/allocators.h"

enum kind {
	NUMBER,
	SIZE,
	CHOICE,
	ALLOCATOR,
	TEXT,
	FLAG
};

#define TO_MODULE(name) .to_module = true, .argument = MS_ARG_##name

static const struct {
	const char *name;
	enum kind kind;
	bool to_module; /* its value is passed to the module, as this argument */
	enum ms_arg argument;
	uint64_t min, max;
	/* The value is the index, so the module's choices are in its enums' order. */
	const char *choices[MS_NR_STORES];
} params[NR_PARAMS] = {
	[PARAM_OPS] = { "ops", NUMBER, TO_MODULE(OPS), .min = 1,
			.max = 1ULL << 32 },
	[PARAM_SEED] = { "seed", NUMBER, TO_MODULE(SEED), .max = UINT64_MAX },
	[PARAM_MODE] = { "mode", CHOICE, .choices = { "process", "thread" } },
	[PARAM_TASKS] = { "tasks", NUMBER, .min = 1, .max = 10000 },
	[PARAM_PADDING] = { "padding", NUMBER, .max = MAX_PADDING },
	[PARAM_ORDER] = { "order", CHOICE,
			  .choices = { "ascending", "descending", "random" } },
	[PARAM_MAPPINGS] = { "mappings", NUMBER, .min = 1, .max = 1 << 24 },
	[PARAM_VMAS] = { "vmas", NUMBER, .min = 1, .max = 1 << 24 },
	[PARAM_DEVICE] = { "device", .kind = TEXT },
	[PARAM_SIZE] = { "size", .kind = SIZE },
	[PARAM_ENGINE] = { "engine", .kind = TEXT },
	[PARAM_PATH] = { "path", CHOICE, TO_MODULE(STORE),
			 .choices = { "exact_fit", "append_start", "append",
				      "append_end", "slot_store", "two_pivots",
				      "node_store", "split", "rebalance",
				      "spanning", "store_root", "new_root" } },
	[PARAM_ENTRIES] = { "entries", NUMBER, TO_MODULE(ENTRIES), .min = 1,
			    .max = 1 << 20 },
	[PARAM_RCU] = { "rcu", FLAG, TO_MODULE(RCU) },
	[PARAM_PAGES] = { "pages", NUMBER, TO_MODULE(PAGES), .min = 1,
			  .max = 1 << 14 },
	[PARAM_ALLOCATOR] = { "allocator", .kind = ALLOCATOR },
	[PARAM_THREADS] = { "threads", NUMBER, TO_MODULE(THREADS), .min = 1,
			    .max = 4096 },
	[PARAM_LIVE] = { "live", NUMBER, TO_MODULE(LIVE), .max = 1 << 22 },
	[PARAM_DOMAINS] = { "domains", NUMBER, TO_MODULE(DOMAINS), .min = 1,
			    .max = 64 },
	[PARAM_CACHE] = { "cache", CHOICE, TO_MODULE(CACHE),
			  .choices = { "off", "on" } },
	[PARAM_FAIL] = { "fail", NUMBER, TO_MODULE(FAIL_PERCENT), .max = 100 },
	[PARAM_LOCK_TIME] = { "lock-time", FLAG, TO_MODULE(LOCK_TIME) },
	[PARAM_FROM] = { "from", CHOICE, TO_MODULE(FREE_FROM),
			 .choices = { "cpu", "interrupt" } },
	[PARAM_CAPTURE] = { "capture", .kind = TEXT },
};

const char *param_name(enum param param)
{
	return params[param].name;
}

bool param_is_flag(enum param param)
{
	return params[param].kind == FLAG;
}

/* An allocator's name, "both" or "all". */
static int check_allocator(const char *what, const char *text,
			   struct error *err)
{
	const char **names = NULL;
	size_t count = 0;
	int choice;

	for_each_allocator(allocator)
		*APPEND(names, count) = allocator->name;
	*APPEND(names, count) = "both";
	*APPEND(names, count) = "all";
	choice = parse_choice(what, text,
			      (struct choices){ names, count, sizeof(*names) },
			      err);
	free(names);
	return choice < 0 ? -1 : 0;
}

/* As parse_size(), or "33pages" for so many of the running kernel's. */
static int parse_size_or_pages(const char *what, const char *text,
			       uint64_t *bytes, struct error *err)
{
	const char *unit = strcasestr(text, "page");

	if (!unit ||
	    (strcasecmp(unit, "page") != 0 && strcasecmp(unit, "pages") != 0))
		return parse_size(what, text, bytes, err);
	if (parse_number(what, phrase("%.*s", (int)(unit - text), text), 1,
			 UINT32_MAX, bytes, err))
		return -1;
	*bytes *= getpagesize();
	return 0;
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
		return parse_size_or_pages(what, text, value, err);
	case CHOICE:
		choice = parse_choice(what, text,
				      CHOICES(params[param].choices), err);
		*value = choice;
		return choice < 0 ? -1 : 0;
	case ALLOCATOR:
		return check_allocator(what, text, err);
	default:
		*value = *text != '\0';
		return 0;
	}
}

void param_arguments(const struct bench *bench, uint64_t args[MS_NR_ARGS])
{
	for (enum param param = 0; param < NR_PARAMS; param++)
		if (params[param].to_module)
			args[params[param].argument] = bench->value[param];
}
