// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/bpf.h>

#include "base/text.h"
#include "trace/culprits.h"
#include "trace/symbols/symbols.h"

#define KERNEL_ADDRESSES 0xff00000000000000ULL

struct kept {
	const struct series *series;
	int cpu;
	struct slow_slot slot;
};

static char *comm_text(const char comm[COMM_SIZE])
{
	char name[COMM_SIZE + 1] = "";

	memcpy(name, comm, COMM_SIZE);
	return text_escape(name);
}

static int slowest_first(const void *a, const void *b)
{
	uint64_t x = ((const struct kept *)a)->slot.what.ns,
		 y = ((const struct kept *)b)->slot.what.ns;

	return (x < y) - (x > y);
}

/* Appends the probe's slowest, and returns how many others there were. */
static uint64_t take_slowest(const struct probe *probe, struct kept **kept,
			     size_t *count)
{
	struct slow_table *cpus =
		xcalloc(probe->object.session->nr_cpus, sizeof(*cpus));
	size_t first = *count;
	uint64_t seen = 0;

	/* An element that exists, in an array of our own, fails only for want of memory. */
	if (bpf_map_lookup_elem(object_map_fd(&probe->object, "slow"),
				&(__u32){ 0 }, cpus))
		notice("cannot read the slow events (%s); free some memory and record again",
		       strerror(errno));
	for (int cpu = 0; cpu < probe->object.session->nr_cpus; cpu++) {
		seen += cpus[cpu].seen;
		for (const struct slow_slot *slot = cpus[cpu].slots;
		     slot < cpus[cpu].slots + MAX_SLOW; slot++)
			if (slot->what.ns)
				*APPEND(*kept, *count) = (struct kept){
					probe->series[slot->what.tally], cpu,
					*slot
				};
		if (*count > first)
			qsort(*kept + first, *count - first, sizeof(**kept),
			      slowest_first);
		*count = MIN(*count, first + MAX_SLOW);
	}
	free(cpus);
	return seen - (*count - first);
}

static const char *context_of(const struct call_stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		const char *function = stack->frames[i].function;

		if (!strcmp(function, "handle_softirqs") ||
		    !strcmp(function, "__do_softirq"))
			return CONTEXT_SOFTIRQ;
		if (!fnmatch("*common_interrupt", function, 0) ||
		    !fnmatch("*sysvec_*", function, 0))
			return CONTEXT_INTERRUPT;
	}
	return CONTEXT_TASK;
}

static char *arguments_of(const struct culprit_sources *from, enum op op,
			  const __u64 args[3])
{
	unsigned int height = args[ARG_FLAGS] >> 2 & 0x1f;

	/* Some trees are indexed by kernel address. */
	if (op == OP_STORE && (args[ARG_FIRST] >= KERNEL_ADDRESSES ||
			       (args[ARG_LAST] >= KERNEL_ADDRESSES &&
				args[ARG_LAST] != UINT64_MAX)))
		return xasprintf("a range of kernel addresses, height %u",
				 height);
	if (op == OP_STORE)
		return xasprintf("range %#llx-%#llx, height %u",
				 args[ARG_FIRST], args[ARG_LAST], height);
	if (op == OP_FREE_IOVA)
		return xasprintf("domain %u",
				 (unsigned int)domains_number(
					 from->domains, args[ARG_DOMAIN]));
	return xasprintf("%llu pages, limit pfn %#llx, domain %u",
			 args[ARG_PAGES], args[ARG_LIMIT],
			 (unsigned int)domains_number(from->domains,
						      args[ARG_DOMAIN]));
}

static void add_slow(const struct culprit_sources *from,
		     struct symbols *symbols, const struct kept *kept,
		     struct details *details)
{
	const struct slow_slot *slot = &kept->slot;
	struct slow_event *event = APPEND(details->slow, details->nr_slow);
	uint64_t start = slot->end_ns - slot->what.ns;

	*event = (struct slow_event){
		.key = kept->series->key,
		.at_ns = start - MIN(start, from->started_ns),
		.ns = slot->what.ns,
		.wait_ns = slot->what.wait_ns,
		.cpu = kept->cpu,
		.pid = slot->pid,
		.comm = comm_text(slot->comm),
		.arguments = arguments_of(
			from, NUMBER(kept->series->key.op, name_of_op),
			slot->what.args),
		.stack = symbols_stack(symbols, from->debuginfo, slot->frames,
				       kept->series->function),
	};
	event->context = xstrdup(context_of(&event->stack));
}

/* A slot that is in use, with the key of its table. */
struct found {
	const struct probe *probe;
	enum culprit_table table;
	struct spent spent;
	union {
		struct stack_key stack;
		struct process_key process;
	};
};

static void find_in_table(const struct probe *probe, enum culprit_table table,
			  struct found **found, size_t *count)
{
	int sets = object_map_fd(&probe->object, "culprit_sets");
	int keys = object_map_fd(&probe->object,
				 table == STACK_TABLE ? "stacks" : "processes");
	struct culprit_set set;

	for (__u32 number = 0; number < CULPRIT_SETS; number++) {
		if (bpf_map_lookup_elem(
			    sets, &(__u32){ table * CULPRIT_SETS + number },
			    &set))
			return;
		for (__u32 way = 0; way < CULPRIT_WAYS; way++) {
			struct found slot = { probe, table,
					      .spent = set.spent[way] };

			/* An event can land in a slot just as it changes hands. */
			slot.spent.timed =
				MIN(slot.spent.timed, slot.spent.count);
			if (slot.spent.count &&
			    !bpf_map_lookup_elem(
				    keys,
				    &(__u32){ number * CULPRIT_WAYS + way },
				    &slot.stack))
				*APPEND(*found, *count) = slot;
		}
	}
}

static void add_culprit(const struct culprit_sources *from,
			struct symbols *symbols, const struct found *found,
			struct details *details)
{
	const struct series *series =
		found->probe->series[found->table == STACK_TABLE ?
					     found->stack.tally :
					     found->process.tally];
	struct culprit culprit = { series->key, .spent = found->spent };

	if (found->table == STACK_TABLE) {
		culprit.stack = symbols_stack(symbols, from->debuginfo,
					      found->stack.frames,
					      series->function);
	} else {
		culprit.pid = found->process.pid;
		culprit.comm = comm_text(found->process.comm);
	}
	details_add_culprit(details, &culprit);
}

static void add_losses(const struct shared *shared, uint64_t slow_left_out,
		       struct recording *rec)
{
	recording_add_loss(
		rec, "stack_table_full",
		"events counted without their stack, because the table was full and its cheapest gave way",
		shared->culprits_lost[STACK_TABLE]);
	recording_add_loss(
		rec, "process_table_full",
		"events counted without their process, because the table was full and its cheapest gave way",
		shared->culprits_lost[PROCESS_TABLE]);
	recording_add_loss(
		rec, "domain_table_full",
		"IOVA calls counted without their domain, because the table was full",
		shared->domains_lost);
	recording_add_loss(
		rec, "slow_buffer_full",
		"slow events counted but not kept, because only the slowest are",
		slow_left_out);
}

void culprits_read(const struct culprit_sources *from, struct recording *rec)
{
	const struct session *session = from->probes[0]->object.session;
	struct symbols symbols = {};
	struct kept *kept = NULL;
	uint64_t left_out = 0;
	struct found *found = NULL;
	size_t nr_kept = 0, nr_found = 0;
	struct error err;

	for (size_t i = 0; i < from->nr_probes; i++) {
		const struct probe *probe = from->probes[i];

		domains_read(from->domains, probe, rec);
		left_out += take_slowest(probe, &kept, &nr_kept);
		if (session->config.stacks) {
			find_in_table(probe, STACK_TABLE, &found, &nr_found);
			find_in_table(probe, PROCESS_TABLE, &found, &nr_found);
		}
	}
	for (size_t i = 0; i < nr_found; i++)
		if (found[i].table == STACK_TABLE)
			symbols_want(&symbols, found[i].stack.frames);
	for (size_t i = 0; i < nr_kept; i++)
		symbols_want(&symbols, kept[i].slot.frames);
	if (symbols_resolve(&symbols, &err))
		recording_add_note(rec, "Stacks have no names: %s; %s.",
				   err.cause, err.remedy);
	for (size_t i = 0; i < nr_found; i++)
		add_culprit(from, &symbols, &found[i], &rec->details);
	for (size_t i = 0; i < nr_kept; i++)
		add_slow(from, &symbols, &kept[i], &rec->details);
	rec->details.slow_ns = session->config.slow_ns;
	details_sort(&rec->details);
	add_losses(session->shared, left_out, rec);
	symbols_free(&symbols);
	free(found);
	free(kept);
}
