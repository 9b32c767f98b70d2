// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>
#include <bpf/bpf.h>

#include "base/phrase.h"
#include "trace/probe/object.h"
#include "trace/symbols/lookup.h"

#include "symbol_lookup.skel.h"

/* After this many bytes of other code, a file is taken to have ended. */
#define GAP_SIZE (16 << 10)

struct symbol_lookup_bpf *lookup_open(void)
{
	return symbol_lookup_bpf__open_and_load();
}

void lookup_close(struct symbol_lookup_bpf *lookup)
{
	symbol_lookup_bpf__destroy(lookup);
}

uint64_t lookup_address(struct symbol_lookup_bpf *lookup, const char *name)
{
	if (!lookup)
		return 0;
	snprintf(lookup->bss->text, sizeof(lookup->bss->text), "%s", name);
	return program_run(lookup->progs.find_address) ? 0 :
							 lookup->bss->address;
}

bool lookup_symbol_at(struct symbol_lookup_bpf *lookup, uint64_t address,
		      struct sized_symbol *symbol)
{
	const char *text, *plus, *slash;

	if (!lookup || !address)
		return false;
	lookup->bss->address = address;
	if (program_run(lookup->progs.describe_address))
		return false;
	text = lookup->bss->text;
	plus = strchr(text, '+');
	slash = strchr(text, '/');
	if (!plus || !slash)
		return false;
	symbol->address = address - strtoull(plus + 1, NULL, 16);
	symbol->size = strtoull(slash + 1, NULL, 16);
	snprintf(symbol->name, sizeof(symbol->name), "%.*s", (int)(plus - text),
		 text);
	return symbol->size;
}

bool symbol_is_padding(const char *name)
{
	return !strncmp(name, "__pfx_", strlen("__pfx_")) ||
	       !strncmp(name, "__cfi_", strlen("__cfi_"));
}

const char *symbol_stem(const char *name)
{
	return phrase("%.*s", (int)strcspn(name, "."), name);
}

static void walk(struct symbol_lookup_bpf *lookup, uint64_t address,
		 bool upwards, symbol_test *belongs, const void *context,
		 struct symbol_list *list)
{
	size_t nr_inside = list->count;
	struct sized_symbol symbol;
	uint64_t gap = 0;

	while (gap < GAP_SIZE && lookup_symbol_at(lookup, address, &symbol)) {
		gap += symbol.size;
		address = upwards ? symbol.address + symbol.size :
				    symbol.address - 1;
		if (symbol_is_padding(symbol.name))
			continue;
		*APPEND(list->symbols, list->count) = symbol;
		if (belongs(symbol.name, context)) {
			gap = 0;
			nr_inside = list->count;
		}
	}
	list->count = nr_inside;
}

static int lowest_first(const void *a, const void *b)
{
	return COMPARE(((const struct sized_symbol *)a)->address,
		       ((const struct sized_symbol *)b)->address);
}

void lookup_neighbours(struct symbol_lookup_bpf *lookup, uint64_t start,
		       symbol_test *belongs, const void *context,
		       struct symbol_list *list)
{
	if (!start)
		return;
	for_each_in(known, list->symbols, list->count)
		if (known->address == start)
			return;
	walk(lookup, start - 1, false, belongs, context, list);
	walk(lookup, start, true, belongs, context, list);
	SORT(list->symbols, list->count, lowest_first);
}
