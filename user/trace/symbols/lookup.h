/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SYMBOLS_LOOKUP_H
#define TRACE_SYMBOLS_LOOKUP_H

/* Asks the kernel about one symbol at a time, which is far quicker than /proc/kallsyms. */

#include "base/base.h"

struct symbol_lookup_bpf;

struct sized_symbol {
	uint64_t address, size;
	char name[128];
};

struct symbol_list {
	struct sized_symbol *symbols; /* the owner frees them */
	size_t count;
};

/* NULL if the kernel refuses. The others take that for a lookup that finds nothing. */
struct symbol_lookup_bpf *lookup_open(void);
void lookup_close(struct symbol_lookup_bpf *lookup);

/* 0 if there is no such symbol, or if /proc/kallsyms would hide its address. */
uint64_t lookup_address(struct symbol_lookup_bpf *lookup, const char *name);
/* The symbol that @address is in. False if there is none. */
bool lookup_symbol_at(struct symbol_lookup_bpf *lookup, uint64_t address,
		      struct sized_symbol *symbol);

typedef bool symbol_test(const char *name, const void *context);

/*
 * A source file's functions lie together. This adds the symbols around @start, which may
 * be 0, as far each way as @belongs keeps finding some. They are left in order.
 */
void lookup_neighbours(struct symbol_lookup_bpf *lookup, uint64_t start,
		       symbol_test *belongs, const void *context,
		       struct symbol_list *list);

/* Padding before a function has a symbol of its own. */
bool symbol_is_padding(const char *name);
/* A phrase: "mas_insert" for "mas_insert.isra.0". */
const char *symbol_stem(const char *name);

#endif
