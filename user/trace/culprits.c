// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/bpf.h>

#include "base/phrase.h"
#include "base/text.h"
#include "trace/arch/arch.h"
#include "trace/culprits.h"
#include "trace/holders.h"
#include "trace/probe/domains.h"
#include "trace/symbols/symbols.h"

/* One of the slowest events. */
struct kept_event {
	const struct series *series;
	int cpu;
	struct slow_slot slot;
};

static char *comm_text(const char comm[COMM_SIZE])
{
	return text_escape(phrase("%.*s", COMM_SIZE, comm));
}

static int slowest_first(const void *a, const void *b)
{
	uint64_t x = ((const struct kept_event *)a)->slot.counted.ns,
		 y = ((const struct kept_event *)b)->slot.counted.ns;

	return COMPARE(y, x);
}

/* Appends the probe's slowest, and returns how many others there were. */
static uint64_t take_slowest(const struct probe *probe,
			     struct kept_event **kept, size_t *count)
{
	struct slow_table *cpus =
		xcalloc(probe->session->nr_cpus, sizeof(*cpus));
	size_t first = *count;
	uint64_t seen = 0;

	/* An element that exists, in an array of our own, fails only for want of memory. */
	if (bpf_map_lookup_elem(bpf_map__fd(probe->details.slow), &(__u32){ 0 },
				cpus))
		notice("cannot read the slow events (%s); free some memory and record again",
		       strerror(errno));
	for (int cpu = 0; cpu < probe->session->nr_cpus; cpu++) {
		seen += cpus[cpu].seen;
		for_each_in(slot, cpus[cpu].slots, MAX_SLOW)
			if (slot->counted.ns)
				*APPEND(*kept, *count) = (struct kept_event){
					probe->series[slot->counted.tally], cpu,
					*slot
				};
		SORT(*kept + first, *count - first, slowest_first);
		*count = MIN(*count, first + MAX_SLOW);
	}
	free(cpus);
	return seen - (*count - first);
}

/* Also gives the number of frames that are the context's own, and not those of what it interrupted. */
static const char *context_of(const struct call_stack *stack, size_t *depth)
{
	for (*depth = 0; *depth < stack->depth;) {
		const char *function = stack->frames[(*depth)++].function;

		if (!strcmp(function, "handle_softirqs") ||
		    !strcmp(function, "__do_softirq"))
			return CONTEXT_SOFTIRQ;
		for (size_t nth = 0; arch.interrupt_entries[nth]; nth++)
			if (!fnmatch(arch.interrupt_entries[nth], function, 0))
				return CONTEXT_INTERRUPT;
	}
	return CONTEXT_TASK;
}

static const char *arguments_of(struct session *session,
				const struct kept_event *kept)
{
	const struct operation *op = operation_named(kept->series->key.op);
	uint64_t args[MAX_SLOW_ARGS];

	memcpy(args, kept->slot.args, sizeof(args));
	return op->describe_arguments ? op->describe_arguments(session, args) :
					"";
}

static void add_slow(const struct culprit_input *from, struct symbols *symbols,
		     const struct kept_event *kept, struct details *details)
{
	const struct slow_slot *slot = &kept->slot;
	struct slow_event *event = APPEND(details->slow, details->nr_slow);
	uint64_t start = slot->end_ns - slot->counted.ns;
	size_t depth;

	*event = (struct slow_event){
		.key = kept->series->key,
		.at_ns = start - MIN(start, from->started_ns),
		.ns = slot->counted.ns,
		.wait_ns = slot->counted.wait_ns,
		.cpu = kept->cpu,
		.pid = slot->pid,
		.comm = comm_text(slot->comm),
		.arguments =
			xstrdup(arguments_of(from->probes[0]->session, kept)),
		.stack = symbols_stack(symbols, from->debuginfo,
				       slot->addresses, kept->series->function),
	};
	event->context = xstrdup(context_of(&event->stack, &depth));
}

/* A slot that is in use, with the key of its table. */
struct found_culprit {
	const struct probe *probe;
	enum culprit_table table;
	struct spent spent;
	uint64_t hash;
	union {
		struct stack_key stack;
		struct process_key process;
	};
};

static void find_in_table(const struct probe *probe, enum culprit_table table,
			  struct found_culprit **found, size_t *count)
{
	int sets = bpf_map__fd(probe->details.culprit_sets);
	int keys = bpf_map__fd(table == STACK_TABLE ? probe->details.stacks :
						      probe->details.processes);
	struct culprit_set set;

	for (__u32 number = 0; number < CULPRIT_SETS; number++) {
		if (bpf_map_lookup_elem(
			    sets, &(__u32){ table * CULPRIT_SETS + number },
			    &set))
			return;
		for (__u32 way = 0; way < CULPRIT_WAYS; way++) {
			struct found_culprit slot = { probe, table,
						      .spent = set.spent[way],
						      .hash = set.hashes[way] };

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

static void add_culprit(const struct culprit_input *from,
			struct symbols *symbols,
			const struct found_culprit *found,
			struct details *details)
{
	const struct series *series =
		found->probe->series[found->table == STACK_TABLE ?
					     found->stack.tally :
					     found->process.tally];
	struct culprit culprit = { series->key, .spent = found->spent };

	if (found->table == STACK_TABLE) {
		culprit.stack = symbols_stack(symbols, from->debuginfo,
					      found->stack.addresses,
					      series->function);
	} else {
		culprit.pid = found->process.pid;
		culprit.comm = comm_text(found->process.comm);
	}
	details_add_culprit(details, &culprit);
}

/* The stack that a holder has, or NULL if it has given way in a full table. */
static const struct found_culprit *stack_of(const struct found_holder *holder,
					    const struct found_culprit *found,
					    size_t count)
{
	for_each_in(each, found, count)
		if (each->table == STACK_TABLE &&
		    each->hash == holder->stack_hash &&
		    !strcmp(each->probe->engine->name,
			    holder->domain->key.engine))
			return each;
	return NULL;
}

static void add_holders(const struct culprit_input *from,
			struct symbols *symbols,
			const struct found_culprit *found, size_t nr_found,
			struct recording *rec)
{
	size_t count, depth;
	struct found_holder *holders =
		holders_find(from->probes[0]->session, rec, &count);

	for_each_in(each, holders, count) {
		const struct found_culprit *taker =
			stack_of(each, found, nr_found);
		struct holder *holder = &each->holder;

		if (taker) {
			holder->function =
				xstrdup(taker->probe->series[taker->stack.tally]
						->function);
			holder->stack = symbols_stack(symbols, from->debuginfo,
						      taker->stack.addresses,
						      holder->function);
			/* A handler is one holder, whatever it has interrupted. */
			context_of(&holder->stack, &depth);
			call_stack_cut(&holder->stack, depth);
		}
		domain_add_holder(each->domain, holder);
	}
	for_each_in(domain, rec->details.domains, rec->details.nr_domains)
		domain_rank_holders(domain);
	free(holders);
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
		rec, "slow_buffer_full",
		"slow events counted but not kept, because only the slowest are",
		slow_left_out);
}

void culprits_read(const struct culprit_input *from, struct recording *rec)
{
	const struct session *session = from->probes[0]->session;
	struct symbols symbols = {};
	struct kept_event *kept = NULL;
	uint64_t left_out = 0;
	struct found_culprit *found = NULL;
	size_t nr_kept = 0, nr_found = 0;
	struct error err;

	domains_read(session, rec);
	for (size_t i = 0; i < from->nr_probes; i++) {
		struct probe *probe = from->probes[i];

		left_out += take_slowest(probe, &kept, &nr_kept);
		if (session->config.stacks) {
			find_in_table(probe, STACK_TABLE, &found, &nr_found);
			find_in_table(probe, PROCESS_TABLE, &found, &nr_found);
		}
	}
	for (size_t i = 0; i < nr_found; i++)
		if (found[i].table == STACK_TABLE)
			symbols_want(&symbols, found[i].stack.addresses);
	for (size_t i = 0; i < nr_kept; i++)
		symbols_want(&symbols, kept[i].slot.addresses);
	if (symbols_resolve(&symbols, &err))
		recording_add_note(rec, "Stacks have no names: %s; %s.",
				   err.cause, err.remedy);
	for (size_t i = 0; i < nr_found; i++)
		add_culprit(from, &symbols, &found[i], &rec->details);
	for (size_t i = 0; i < nr_kept; i++)
		add_slow(from, &symbols, &kept[i], &rec->details);
	add_holders(from, &symbols, found, nr_found, rec);
	rec->details.slow_ns = session->config.slow_ns;
	details_sort(&rec->details);
	add_losses(session->shared, left_out, rec);
	symbols_free(&symbols);
	free(found);
	free(kept);
}
