// SPDX-License-Identifier: GPL-2.0-only
/*
 * Steps from symbol to symbol, outwards from one that every kernel has. Reading
 * /proc/kallsyms that far would take half a billion instructions.
 */
#include <stdio.h>
#include <string.h>

#include "ops/activities.h"
#include "trace/symbols/maple_symbols.h"

/* It is exported, so the compiler leaves its name alone. */
#define STARTING_POINT "mas_store_prealloc"

#define TRACEPOINTS_REMAIN "--timing tracepoint does not need it"

/* If some of these lie elsewhere, the build has sorted the functions by a profile. */
static const char *const landmarks[] = { STORE_FUNCTION,       "mas_walk",
					 "mas_find",	       "mt_find",
					 "mas_empty_area_rev", "__mt_destroy",
					 "mtree_erase" };

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Whether the type is, or points to, one of the maple tree's structures. */
static bool is_tree_type(const struct type_index *types, __u32 id)
{
	const struct btf_type *type = type_index_type(types, id);
	const char *name;

	while (type && (btf_is_ptr(type) || btf_is_mod(type)))
		type = type_index_type(types, type->type);
	if (!type)
		return false;
	name = type_index_name(types, type->name_off);
	return starts_with(name, "maple_") || !strcmp(name, "ma_state") ||
	       !strcmp(name, "ma_wr_state");
}

static bool first_argument_is_tree(const struct type_index *types,
				   const char *function)
{
	const struct btf_type *type = type_index_type(
		types, type_index_find(types, function, BTF_KIND_FUNC, 0));

	type = type ? type_index_type(types, type->type) : NULL;
	return type && btf_is_func_proto(type) && btf_vlen(type) &&
	       is_tree_type(types, btf_params(type)->type);
}

/* By its own name or arguments. Other subsystems too have names that start with "mt_". */
static bool is_surely_tree(const char *name, const void *types)
{
	char stem[sizeof(((struct sized_symbol *)0)->name)];

	if (symbol_is_padding(name))
		return false;
	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, "."), name);
	if (starts_with(stem, "mas_") || starts_with(stem, "mtree_"))
		return true;
	/* The code of its tracepoints. */
	if (strstr(stem, "_ma_op") || strstr(stem, "_ma_write"))
		return true;
	if (starts_with(stem, "mt_") &&
	    activity_of_tree_function(stem) != ACTIVITY_OTHER_TREE)
		return true;
	return first_argument_is_tree(types, stem);
}

static bool has_all_landmarks(const struct symbol_list *found)
{
	for_each_in(landmark, landmarks, ARRAY_SIZE(landmarks)) {
		bool is_there = false;

		for_each_in(symbol, found->symbols, found->count)
			is_there |= !!symbol_suffix(symbol->name, *landmark);
		if (!is_there)
			return false;
	}
	return true;
}

struct scan {
	struct symbol_list *found;
	const struct type_index *types;
	bool last_is_open; /* a symbol ends where the next one starts */
};

static bool take_if_tree(void *context, const struct symbol *symbol)
{
	struct scan *scan = context;
	struct symbol_list *found = scan->found;
	struct sized_symbol *last;

	if (symbol->module)
		return false;
	if (scan->last_is_open) {
		last = &found->symbols[found->count - 1];
		last->size = symbol->address - last->address;
	}
	scan->last_is_open = is_surely_tree(symbol->name, scan->types);
	if (scan->last_is_open) {
		last = APPEND(found->symbols, found->count);
		last->address = symbol->address;
		snprintf(last->name, sizeof(last->name), "%s", symbol->name);
	}
	return true;
}

int maple_symbols_find(struct symbol_list *found,
		       const struct type_index *types, struct error *err)
{
	struct symbol_lookup_bpf *lookup = lookup_open();

	*found = (struct symbol_list){};
	lookup_neighbours(lookup, lookup_address(lookup, STARTING_POINT),
			  is_surely_tree, types, found);
	lookup_close(lookup);
	if (has_all_landmarks(found))
		return 0;
	found->count = 0;
	return kallsyms_scan(take_if_tree,
			     &(struct scan){ found, types, false }, err);
}

int maple_function(const struct symbol_list *tree, const char *name,
		   uint64_t *address, struct error *err)
{
	const struct sized_symbol *function = NULL;

	for_each_in(symbol, tree->symbols, tree->count) {
		const char *suffix = symbol_suffix(symbol->name, name);

		if (suffix && !*suffix)
			function = symbol;
		else if (suffix && !starts_with(suffix, ".cold"))
			return fail(err, TRACEPOINTS_REMAIN,
				    "the compiler has turned %s into %s", name,
				    symbol->name);
	}
	if (!function)
		return fail(err, TRACEPOINTS_REMAIN,
			    "%s is not in " KALLSYMS
			    ": inlined, or the list is masked",
			    name);
	if (address && !function->address)
		return fail(err, KALLSYMS_HIDDEN_REMEDY,
			    KALLSYMS " hides its addresses");
	if (address)
		*address = function->address;
	return 0;
}
