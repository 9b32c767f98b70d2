// SPDX-License-Identifier: GPL-2.0-only
/* Our quick ways into the running kernel's types and symbols, against the slow ones. */
#include <string.h>

#include "unit.h"

#include "base/phrase.h"
#include "base/strlist.h"
#include "trace/symbols/maple_symbols.h"
#include "trace/types/excerpt.h"
#include "trace/types/kernel_types.h"

static void finds_the_types_that_libbpf_reads(void **state)
{
	struct kernel_types *types = kernel_types_open();
	struct btf *whole = btf__parse_raw(KERNEL_BTF);
	const struct type_index *index;

	assert_non_null(types);
	index = kernel_types_index(types);
	assert_int_equal(type_index_end(index), btf__type_cnt(whole));
	for (__u32 id = 1; id < btf__type_cnt(whole); id += 97) {
		const struct btf_type *type = btf__type_by_id(whole, id);
		const char *name = btf__name_by_offset(whole, type->name_off);
		__u32 found = 0;

		assert_memory_equal(type_index_type(index, id), type,
				    sizeof(*type));
		while (*name && found != id) {
			found = type_index_find(index, name, btf_kind(type),
						found);
			assert_int_not_equal(found, 0);
		}
	}
	assert_int_equal(
		type_index_find(index, "task_struct_", BTF_KIND_STRUCT, 0), 0);
	assert_int_equal(
		type_index_find(index, "task_struct", BTF_KIND_FUNC, 0), 0);
	btf__free(whole);
	kernel_types_close(types);
}

static void refuses_btf_that_is_cut_short(void **state)
{
	struct btf *btf = btf__new_empty();
	const void *data;
	__u32 size;

	btf__add_int(btf, "int", sizeof(int), 0);
	data = btf__raw_data(btf, &size);
	for (__u32 kept = 0; kept < size; kept++)
		assert_null(type_index_create(data, kept, NULL));
	btf__free(btf);
}

/* Follows the members that are structures themselves. */
static void assert_same_layout(const struct btf *a, __u32 a_id,
			       const struct btf *b, __u32 b_id)
{
	const struct btf_type *x =
		btf__type_by_id(a, btf__resolve_type(a, a_id));
	const struct btf_type *y =
		btf__type_by_id(b, btf__resolve_type(b, b_id));

	assert_int_equal(btf__resolve_size(a, a_id),
			 btf__resolve_size(b, b_id));
	if (!btf_is_composite(x))
		return;
	assert_int_equal(x->info & 0x1f00ffff, y->info & 0x1f00ffff);
	for (int i = 0; i < btf_vlen(x); i++) {
		assert_string_equal(
			btf__name_by_offset(a, btf_members(x)[i].name_off),
			btf__name_by_offset(b, btf_members(y)[i].name_off));
		assert_int_equal(btf_member_bit_offset(x, i),
				 btf_member_bit_offset(y, i));
		assert_int_equal(btf_member_bitfield_size(x, i),
				 btf_member_bitfield_size(y, i));
		assert_same_layout(a, btf_members(x)[i].type, b,
				   btf_members(y)[i].type);
	}
}

static void an_excerpt_keeps_each_layout(void **state)
{
	static const char *const names[] = { "task_struct", "mm_struct",
					     "ma_state" };
	struct kernel_types *types = kernel_types_open();
	struct excerpt *excerpt = excerpt_create(kernel_types_index(types));
	struct btf *whole = btf__parse_raw(KERNEL_BTF),
		   *wanted = btf__new_empty(), *part;

	for_each_in(name, names, ARRAY_SIZE(names)) {
		btf__add_struct(wanted, phrase("%s___variant", *name), 0);
		assert_int_equal(excerpt_extend(excerpt, wanted), 0);
	}
	part = btf__parse_raw(excerpt_path(excerpt));
	assert_in_range(btf__type_cnt(part), 10, btf__type_cnt(whole) / 50);
	for_each_in(name, names, ARRAY_SIZE(names))
		assert_same_layout(
			whole,
			btf__find_by_name_kind(whole, *name, BTF_KIND_STRUCT),
			part,
			btf__find_by_name_kind(part, *name, BTF_KIND_STRUCT));
	btf__free(part);
	btf__free(wanted);
	btf__free(whole);
	excerpt_destroy(excerpt);
	kernel_types_close(types);
}

/* The linker keeps lib/maple_tree.c's code between that of its neighbours in lib/Makefile. */
static bool list_between_neighbours(void *context, const struct symbol *symbol)
{
	struct strlist *list = context;

	if (!strcmp(symbol->name, "__memcat_p"))
		return false;
	if (!strncmp(symbol->name, "__pfx_", 6) ||
	    !strncmp(symbol->name, "__cfi_", 6))
		return true;
	if (list->count || !strcmp(symbol->name, "__traceiter_ma_op"))
		strlist_add(list, phrase("%llx %s",
					 (unsigned long long)symbol->address,
					 symbol->name));
	return true;
}

static void finds_the_tree_functions_that_kallsyms_lists(void **state)
{
	struct kernel_types *types = kernel_types_open();
	struct symbol_list found;
	struct strlist listed = {};
	struct error err;

	assert_int_equal(
		maple_symbols_find(&found, kernel_types_index(types), &err), 0);
	assert_int_equal(kallsyms_scan(list_between_neighbours, &listed, &err),
			 0);
	assert_in_range(listed.count, 50, 250);
	assert_int_equal(found.count, listed.count);
	for (size_t i = 0; i < listed.count; i++)
		assert_string_equal(
			phrase("%llx %s",
			       (unsigned long long)found.symbols[i].address,
			       found.symbols[i].name),
			listed.items[i]);
	strlist_free(&listed);
	free(found.symbols);
	kernel_types_close(types);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_the_types_that_libbpf_reads),
		cmocka_unit_test(refuses_btf_that_is_cut_short),
		cmocka_unit_test(an_excerpt_keeps_each_layout),
		cmocka_unit_test(finds_the_tree_functions_that_kallsyms_lists),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
