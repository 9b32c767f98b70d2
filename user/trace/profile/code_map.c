// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <bpf/bpf.h>

#include "base/phrase.h"
#include "ops/ops.h"
#include "trace/arch/arch.h"
#include "trace/probe/object.h"
#include "trace/profile/code_map.h"

#define MAX_SUBPROGRAMS 256 /* BPF_MAX_SUBPROGS */

_Static_assert(NR_ACTIVITIES <= NR_ACTIVITY_COLUMNS,
	       "each activity needs a column");

/* Clones of one function share its number. */
static unsigned int number_function(struct code_map *map, const char *name)
{
	const char *stem = phrase("%.*s", NAME_SIZE - 1, symbol_stem(name));

	for (unsigned int i = 1; i <= map->nr_functions; i++)
		if (!strcmp(map->functions[i], stem))
			return i;
	if (map->nr_functions == MAX_PROFILE_FUNCTIONS - 1)
		return NO_FUNCTION;
	snprintf(map->functions[++map->nr_functions], NAME_SIZE, "%s", stem);
	return map->nr_functions;
}

/* @name is NULL for code that is counted as one, as the probes' is. */
static struct code_range *add_range(struct code_map *map, uint64_t start,
				    uint64_t size, const char *name,
				    enum code_role role, unsigned int column)
{
	struct code_range *range = APPEND(map->ranges, map->nr_ranges);

	*range = (struct code_range){
		start,	size,
		role,	name ? number_function(map, name) : NO_FUNCTION,
		column, false
	};
	return range;
}

static const struct op_path *store_paths(void)
{
	return activities[ACTIVITY_STORE].paths_of->paths;
}

static unsigned int store_column(const char *function)
{
	for (enum path_kind path = 0; path < NR_STORE_PATHS; path++)
		if (!strcmp(function, store_paths()[path].function ?: ""))
			return PATH_COLUMN(path);
	return ACTIVITY_STORE;
}

static bool has_function(const struct symbol_list *tree, const char *name)
{
	for_each_in(symbol, tree->symbols, tree->count)
		if (symbol_suffix(symbol->name, name))
			return true;
	return false;
}

/* Whether @function is, or has inlined, a path that has no closing tracepoint event. */
static bool is_open_ended(const struct session *session,
			  const struct symbol_list *tree, const char *function)
{
	bool big_node = session->kernel.big_node, any_is_inlined = false;
	const char *const paths[] = {
		big_node ? "mas_wr_bnode" : "mas_wr_split",
		big_node ? "mas_wr_bnode" : "mas_wr_rebalance",
		"mas_wr_spanning_store"
	};

	for_each_in(path, paths, ARRAY_SIZE(paths)) {
		if (!strcmp(function, *path))
			return true;
		any_is_inlined |= !has_function(tree, *path);
	}
	return any_is_inlined && !strcmp(function, STORE_FUNCTION);
}

static void add_tree_function(struct code_map *map,
			      const struct session *session,
			      const struct symbol_list *tree,
			      const struct sized_symbol *symbol)
{
	const char *name = symbol_stem(symbol->name);
	enum activity_id activity = activity_of_tree_function(name);
	struct code_range *range;

	if (activity == ACTIVITY_PROBE) {
		add_range(map, symbol->address, symbol->size, NULL, ROLE_PROBE,
			  activity);
		return;
	}
	range = add_range(map, symbol->address, symbol->size, name, ROLE_TREE,
			  activity);
	if (activity == ACTIVITY_OTHER_TREE) {
		range->role = ROLE_UNKNOWN_TREE;
	} else if (activity == ACTIVITY_STORE) {
		range->role = ROLE_STORE;
		range->column = store_column(name);
		range->is_open_ended = is_open_ended(session, tree, name);
	}
}

/* Where the rest of the kernel's code is looked up. */
struct finder {
	struct code_map *map;
	struct symbol_lookup_bpf *lookup;
	const struct type_index *types;
};

/* 0 if there is none. BTF is asked first, as the kernel would search every module. */
static uint64_t find_function(const struct finder *finder, const char *name)
{
	return type_index_find(finder->types, name, BTF_KIND_FUNC, 0) ?
		       lookup_address(finder->lookup, name) :
		       0;
}

/* A kernel has only some of @names, which ends with NULL. */
static void add_functions(const struct finder *finder, const char *const *names,
			  enum code_role role, enum activity_id activity)
{
	struct sized_symbol symbol;

	for (; *names; names++) {
		/* Trampolines are written in assembly, and so have no BTF. */
		uint64_t address =
			role == ROLE_PROBE_IF_INNERMOST ?
				lookup_address(finder->lookup, *names) :
				find_function(finder, *names);

		if (lookup_symbol_at(finder->lookup, address, &symbol))
			add_range(finder->map, symbol.address, symbol.size,
				  activity == ACTIVITY_PROBE ? NULL : *names,
				  role, activity);
	}
}

static bool is_allocator(const char *name, const void *unused)
{
	return matches_any(symbol_stem(name),
			   activities[ACTIVITY_NODES].neighbours);
}

static void add_allocators(const struct finder *finder)
{
	struct symbol_list near = {};

	for (const char *const *entry = activities[ACTIVITY_NODES].entries;
	     *entry; entry++)
		lookup_neighbours(finder->lookup, find_function(finder, *entry),
				  is_allocator, NULL, &near);
	for_each_in(symbol, near.symbols, near.count)
		if (is_allocator(symbol->name, NULL))
			add_range(finder->map, symbol->address, symbol->size,
				  symbol->name, ROLE_NODES, ACTIVITY_NODES);
	free(near.symbols);
}

/* The linker keeps the functions by which interrupts enter together. */
static void add_interrupt_entries(const struct finder *finder,
				  const char *section)
{
	uint64_t start = lookup_address(finder->lookup,
					phrase("__%s_text_start", section));
	uint64_t end = lookup_address(finder->lookup,
				      phrase("__%s_text_end", section));

	if (start && end > start)
		add_range(finder->map, start, end - start, NULL, ROLE_INTERRUPT,
			  0);
}

static int add_kernel(const struct finder *finder, struct session *session,
		      struct error *err)
{
	struct code_map *map = finder->map;
	const struct symbol_list *tree;

	map->text_start = lookup_address(finder->lookup, "_stext");
	map->text_end = lookup_address(finder->lookup, "_etext");
	if (!map->text_start)
		return fail(err, KALLSYMS_HIDDEN_REMEDY,
			    KALLSYMS " hides its addresses");
	map->clock_callback = find_function(finder, "perf_swevent_hrtimer");
	tree = session_maple_symbols(session, err);
	if (!tree)
		return -1;
	if (!tree->count)
		return fail(err,
			    "use Linux 6.1 or later, with " KALLSYMS
			    " unmasked",
			    KALLSYMS " lists no function of the maple tree");
	for_each_in(symbol, tree->symbols, tree->count)
		add_tree_function(map, session, tree, symbol);
	add_functions(finder, activities[ACTIVITY_IOVA].entries, ROLE_OWNER,
		      ACTIVITY_IOVA);
	add_allocators(finder);
	add_functions(finder, activities[ACTIVITY_PROBE].entries, ROLE_PROBE,
		      ACTIVITY_PROBE);
	add_functions(finder, arch.trap_handlers, ROLE_PROBE, ACTIVITY_PROBE);
	add_functions(finder, arch.trampolines, ROLE_PROBE_IF_INNERMOST,
		      ACTIVITY_PROBE);
	add_interrupt_entries(finder, "irqentry");
	add_interrupt_entries(finder, "softirqentry");
	if (map->nr_ranges > MAX_CODE_RANGES)
		return fail(err, "use a newer maplescope",
			    "this kernel's maple tree has too many functions");
	return 0;
}

/* An fentry program has no caller that would give it away. */
static void add_program(struct code_map *map, const struct bpf_program *program)
{
	uint64_t starts[MAX_SUBPROGRAMS];
	uint32_t sizes[MAX_SUBPROGRAMS];
	struct bpf_prog_info info = { .nr_jited_ksyms = MAX_SUBPROGRAMS,
				      .nr_jited_func_lens = MAX_SUBPROGRAMS,
				      .jited_ksyms = (uintptr_t)starts,
				      .jited_func_lens = (uintptr_t)sizes };
	__u32 size = sizeof(info);

	if (!bpf_program__autoload(program) ||
	    bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size) ||
	    !info.jited_ksyms || !info.jited_func_lens)
		return;
	for (__u32 i = 0; i < MIN(info.nr_jited_ksyms, MAX_SUBPROGRAMS) &&
			  map->nr_ranges < MAX_CODE_RANGES;
	     i++)
		add_range(map, starts[i], sizes[i], NULL, ROLE_PROBE,
			  ACTIVITY_PROBE);
}

static int lowest_first(const void *a, const void *b)
{
	return COMPARE(((const struct code_range *)a)->start,
		       ((const struct code_range *)b)->start);
}

int code_map_make(struct code_map *map, struct session *session,
		  struct error *err)
{
	struct finder finder = { map, lookup_open(),
				 kernel_types_index(session->types) };
	struct bpf_program *program;
	int result;

	if (!finder.lookup)
		return fail(
			err, SEE_DEBUG,
			"the kernel refuses the program that looks up its symbols (%s)",
			strerror(errno));
	result = add_kernel(&finder, session, err);
	lookup_close(finder.lookup);
	if (result)
		return -1;
	for_each_loaded_object(session, object)
		bpf_object__for_each_program(program, object->bpf)
			add_program(map, program);
	SORT(map->ranges, map->nr_ranges, lowest_first);
	return 0;
}

void code_map_free(struct code_map *map)
{
	free(map->ranges);
}

void code_map_write(const struct code_map *map, struct profile_setup *setup)
{
	for (size_t i = 0; i < MAX_CODE_RANGES; i++)
		setup->ranges[i] =
			i < map->nr_ranges ?
				map->ranges[i] :
				(struct code_range){ .start = UINT64_MAX };
	setup->text_start = map->text_start;
	setup->text_size = map->text_end - map->text_start;
	setup->clock_callback = map->clock_callback;
	setup->store = ACTIVITY_STORE;
	setup->nodes = ACTIVITY_NODES;
	setup->other_tree = ACTIVITY_OTHER_TREE;
	setup->other_kernel = ACTIVITY_OTHER_KERNEL;
	setup->user = ACTIVITY_USER;
	setup->probe = ACTIVITY_PROBE;
}

struct profile_key code_map_key(const struct code_map *map,
				unsigned int function, unsigned int column)
{
	bool is_path = column >= PATH_COLUMN(0);
	const struct activity *activity =
		&activities[is_path ? ACTIVITY_STORE : column];

	return profile_key_of(
		activity->name, activity->realm, map->functions[function],
		is_path ? store_paths()[column - PATH_COLUMN(0)].name : "");
}
