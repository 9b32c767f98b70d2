// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>
#include <bpf/bpf.h>

#include "trace/probe/object.h"
#include "trace/symbols/lookup.h"

#include "symbol_lookup.skel.h"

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
