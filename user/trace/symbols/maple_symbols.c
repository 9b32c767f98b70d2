// SPDX-License-Identifier: GPL-2.0-only
/* Steps from symbol to symbol, outwards from one that every kernel has. */

#include <stdio.h>
#include <string.h>

#include <bpf/bpf.h>

#include "trace/probe/object.h"
#include "trace/symbols/maple_symbols.h"

#include "symbol_lookup.skel.h"

/* It is exported, so the compiler leaves its name alone. */
#define STARTING_POINT "mas_store_prealloc"
/* After this many bytes of other code, the file is taken to have ended. */
#define GAP_SIZE (16 << 10)
#define TRACEPOINTS_REMAIN "--timing tracepoint does not need it"

/* Clones come from the same source file, so they lie close by. */
#define CLONE_REACH (1 << 20)

struct found_symbol {
	uint64_t address, size;
	char name[128];
};

struct neighbours {
	struct symbol_lookup_bpf *lookup;
	struct found_symbol *symbols;
	size_t count;
	bool has_store_function;
};

static bool run(const struct bpf_program *program)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);

	return !bpf_prog_test_run_opts(bpf_program__fd(program), &options);
}

/* Adds the symbol that @address is in. NULL if there is none. */
static const struct found_symbol *add_symbol_at(struct neighbours *near,
						uint64_t address)
{
	char *text = near->lookup->bss->text, *plus, *slash;
	struct found_symbol *symbol;

	near->lookup->bss->address = address;
	if (!run(near->lookup->progs.describe_address))
		return NULL;
	plus = strchr(text, '+');
	slash = strchr(text, '/');
	if (!plus || !slash)
		return NULL;
	symbol = APPEND(near->symbols, near->count);
	symbol->address = address - strtoull(plus + 1, NULL, 16);
	symbol->size = strtoull(slash + 1, NULL, 16);
	snprintf(symbol->name, sizeof(symbol->name), "%.*s", (int)(plus - text),
		 text);
	if (symbol_suffix(symbol->name, STORE_FUNCTION))
		near->has_store_function = true;
	return symbol->size ? symbol : NULL;
}

static bool is_maple(const char *name)
{
	return !strncmp(name, "mas_", strlen("mas_")) ||
	       !strncmp(name, "mt_", strlen("mt_")) ||
	       !strncmp(name, "mtree_", strlen("mtree_"));
}

static void walk(struct neighbours *near, uint64_t address, bool upwards)
{
	const struct found_symbol *symbol;
	uint64_t gap = 0;

	while (gap < GAP_SIZE && (symbol = add_symbol_at(near, address))) {
		gap = is_maple(symbol->name) ? 0 : gap + symbol->size;
		address = upwards ? symbol->address + symbol->size :
				    symbol->address - 1;
	}
}

static void find_neighbours(struct neighbours *near)
{
	uint64_t start;

	strcpy(near->lookup->bss->text, STARTING_POINT);
	if (!run(near->lookup->progs.find_address) ||
	    !near->lookup->bss->address)
		return;
	start = near->lookup->bss->address;
	walk(near, start - 1, false);
	walk(near, start, true);
}

static int lowest_first(const void *a, const void *b)
{
	return COMPARE(((const struct found_symbol *)a)->address,
		       ((const struct found_symbol *)b)->address);
}

int maple_symbols_scan(bool (*visit)(void *context,
				     const struct symbol *symbol),
		       void *context, struct error *err)
{
	struct neighbours near = { .lookup =
					   symbol_lookup_bpf__open_and_load() };
	int result = 0;

	if (near.lookup)
		find_neighbours(&near);
	symbol_lookup_bpf__destroy(near.lookup);
	if (near.has_store_function) {
		SORT(near.symbols, near.count, lowest_first);
		for_each_in(each, near.symbols, near.count)
			if (!visit(context,
				   &(struct symbol){ each->address, each->name,
						     NULL }))
				break;
	} else {
		/* Addresses are hidden, or a profile has scattered the functions. */
		result = kallsyms_scan(visit, context, err);
	}
	free(near.symbols);
	return result;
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

int maple_function(const char *name, uint64_t *address, struct error *err)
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
