// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "trace/symbols/maple_symbols.h"

#define KALLSYMS "/proc/kallsyms"
#define TRACEPOINTS_REMAIN "--timing tracepoint does not need it"

/* Clones come from the same source file, so they lie close by. */
#define CLONE_REACH (1 << 20)

int kallsyms_scan(bool (*visit)(void *context, const struct symbol *symbol),
		  void *context, struct error *err)
{
	FILE *file = fopen(KALLSYMS, "re");
	struct symbol symbol;
	char line[1024];

	if (!file)
		return fail(err,
			    "mount /proc, on a kernel with CONFIG_KALLSYMS",
			    "cannot read " KALLSYMS " (%s)", strerror(errno));
	while (fgets(line, sizeof(line), file) &&
	       (!kallsyms_parse(line, &symbol) || visit(context, &symbol)))
		;
	fclose(file);
	return 0;
}

struct search {
	const char *name;
	bool found;
	uint64_t address;
	char clone[64];
};

static bool look(void *context, const struct symbol *symbol)
{
	struct search *search = context;
	const char *suffix = symbol_suffix(symbol->name, search->name);

	if (symbol->module ||
	    (search->found && symbol->address > search->address + CLONE_REACH))
		return false;
	if (suffix && !*suffix) {
		search->address = symbol->address;
		search->found = true;
	} else if (suffix && strncmp(suffix, ".cold", 5) != 0) {
		snprintf(search->clone, sizeof(search->clone), "%s", suffix);
	}
	return true;
}

int kallsyms_function(const char *name, uint64_t *address, struct error *err)
{
	struct search search = { .name = name };

	if (maple_symbols_scan(look, &search, err))
		return -1;
	if (*search.clone)
		return fail(err, TRACEPOINTS_REMAIN,
			    "the compiler has turned %s into %s%s", name, name,
			    search.clone);
	if (!search.found)
		return fail(err, TRACEPOINTS_REMAIN,
			    "%s is not in " KALLSYMS
			    ": inlined, or the list is masked",
			    name);
	if (address && !search.address)
		return fail(err, KALLSYMS_HIDDEN_REMEDY,
			    KALLSYMS " hides its addresses");
	if (address)
		*address = search.address;
	return 0;
}
