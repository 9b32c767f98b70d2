// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "trace/arch/arch.h"
#include "trace/symbols/kallsyms.h"
#include "trace/symbols/symbols.h"

struct location {
	uint64_t address;
	/* The nearest symbol at or below it. */
	uint64_t start;
	char *name, *module;
	/* The nearest above it, or 0. */
	uint64_t next;
	char *next_module;
	/* With its inlined calls, once it has been asked for. */
	struct call_stack frames;
};

/* The first location at or above @address. */
static size_t position(const struct symbols *symbols, uint64_t address)
{
	size_t low = 0, high = symbols->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (symbols->locations[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void symbols_want(struct symbols *symbols, const __u64 frames[STACK_DEPTH])
{
	for (int i = 0; i < STACK_DEPTH && frames[i]; i++) {
		size_t at = position(symbols, frames[i]);

		if (at < symbols->count &&
		    symbols->locations[at].address == frames[i])
			continue;
		APPEND(symbols->locations, symbols->count);
		memmove(&symbols->locations[at + 1], &symbols->locations[at],
			(symbols->count - 1 - at) * sizeof(struct location));
		symbols->locations[at] =
			(struct location){ .address = frames[i] };
	}
}

static void name_location(struct location *location, uint64_t start,
			  const char *name, const char *module)
{
	if (start <= location->start)
		return;
	location->start = start;
	text_replace(&location->name, name);
	text_replace(&location->module, module);
}

static void bound_location(struct location *location, uint64_t next,
			   const char *module)
{
	if (!next || (location->next && next >= location->next))
		return;
	location->next = next;
	text_replace(&location->next_module, module);
}

/* A symbol is offered to the location on each side of it, and the rest inherit from those. */
static bool offer(void *context, const struct symbol *symbol)
{
	struct symbols *symbols = context;
	size_t at = position(symbols, symbol->address);

	if (!strcmp(symbol->name, "_stext"))
		symbols->text = symbol->address;
	if (at < symbols->count)
		name_location(&symbols->locations[at], symbol->address,
			      symbol->name, symbol->module);
	if (at)
		bound_location(&symbols->locations[at - 1], symbol->address,
			       symbol->module);
	return true;
}

/*
 * kallsyms gives no sizes, and code that has been freed, such as a probe's
 * trampoline, lies between other symbols. But the kernel's code is in one piece,
 * and so is each module's, which ends with a page.
 */
static bool is_inside_symbol(const struct location *at)
{
	uint64_t page = getpagesize();

	/* kallsyms lists these as modules, but each of their symbols is a piece of its own. */
	if (at->module && (!strcmp(at->module, "bpf") ||
			   !fnmatch("__builtin__*", at->module, 0)))
		return false;
	if (at->next && !strcmp(at->module ?: "", at->next_module ?: ""))
		return true;
	return at->address / page == at->start / page;
}

int symbols_resolve(struct symbols *symbols, struct error *err)
{
	struct location *first = symbols->locations, *last;

	if (!symbols->count)
		return 0;
	if (kallsyms_scan(offer, symbols, err))
		return -1;
	last = first + symbols->count - 1;
	for (struct location *at = first + 1; at <= last; at++)
		name_location(at, at[-1].start, at[-1].name, at[-1].module);
	for (struct location *at = last; at > first; at--)
		bound_location(at - 1, at->next, at->next_module);
	for (struct location *at = first; at <= last; at++) {
		if (!is_inside_symbol(at)) {
			text_replace(&at->name, NULL);
			text_replace(&at->module, NULL);
		}
	}
	return symbols->text ? 0 :
			       fail(err, KALLSYMS_HIDDEN_REMEDY,
				    "/proc/kallsyms hides its addresses");
}

static bool is_probe_frame(const struct location *location)
{
	static const char *const patterns[] = {
		"bpf_*",
		"__bpf_*",
		"__traceiter_*",
		"trace_*",
		"__mmap_lock_do_trace_*",
		"*rethook*",
		"*kretprobe*",
		"*ftrace*",
		"on_return",
		"ms_hook_*",
		"mas_wr_store_entry*",
		"*__mas_wr_store_entry*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], location->name, 0))
			return true;
	for (size_t i = 0; arch.trap_frames[i]; i++)
		if (!fnmatch(arch.trap_frames[i], location->name, 0))
			return true;
	return false;
}

/* Engines' functions carry their engine's name. */
static bool is_function(const char *name, const char *function)
{
	const char *found = strstr(name, function);

	return found && (found == name || found[-1] == '_') &&
	       symbol_suffix(found, function);
}

static void copy_frames(struct call_stack *to, const struct call_stack *from)
{
	for (size_t i = 0; i < from->depth; i++) {
		struct stack_frame *frame = APPEND(to->frames, to->depth);

		*frame =
			(struct stack_frame){ .offset = from->frames[i].offset,
					      .line = from->frames[i].line,
					      .inlined =
						      from->frames[i].inlined };
		text_replace(&frame->function, from->frames[i].function);
		text_replace(&frame->module, from->frames[i].module);
		text_replace(&frame->file, from->frames[i].file);
	}
}

struct call_stack symbols_stack(struct symbols *symbols, struct debuginfo *info,
				const __u64 frames[STACK_DEPTH],
				const char *function)
{
	struct call_stack stack = {};

	for (int i = 0; i < STACK_DEPTH && frames[i]; i++) {
		struct location *at =
			&symbols->locations[position(symbols, frames[i])];
		struct stack_frame frame = {
			at->name ? at->name : "unknown", at->module,
			.offset = at->name ? at->address - at->start : 0
		};

		if (!stack.depth && (!at->name || is_probe_frame(at) ||
				     is_function(at->name, function)))
			continue;
		if (!at->frames.depth)
			debuginfo_expand(info, &frame,
					 at->address - symbols->text,
					 &at->frames);
		copy_frames(&stack, &at->frames);
	}
	return stack;
}

void symbols_free(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++) {
		free(symbols->locations[i].name);
		free(symbols->locations[i].module);
		free(symbols->locations[i].next_module);
		call_stack_free(&symbols->locations[i].frames);
	}
	free(symbols->locations);
}
