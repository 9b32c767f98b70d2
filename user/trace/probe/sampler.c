// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace/cpus.h"
#include "trace/probe/sampler.h"
#include "trace/probe/stores.h"

/* The paths' functions come from one source file, so they lie this close together. */
#define SAME_FILE_REACH (1 << 20)

/* A symbol ends where the next one starts, so its range stays @open until then. */
struct finder {
	struct code_range ranges[MAX_CODE_RANGES], dispatcher, *open;
	size_t count;
	bool split, spanning;
	uint64_t first;
};

static bool find_code(void *context, const struct symbol *symbol)
{
	struct finder *finder = context;
	bool split = symbol_suffix(symbol->name, "mas_wr_split") ||
		     symbol_suffix(symbol->name, "mas_wr_bnode");
	bool spanning = symbol_suffix(symbol->name, "mas_wr_spanning_store");

	if (finder->open)
		finder->open->size = symbol->address - finder->open->start;
	finder->open = NULL;
	if (strstr(symbol->name, ".cold"))
		return true;
	if (symbol_suffix(symbol->name, STORE_FUNCTION))
		finder->open = &finder->dispatcher;
	else if ((split || spanning ||
		  symbol_suffix(symbol->name, "mas_wr_rebalance")) &&
		 finder->count < MAX_CODE_RANGES - 1)
		finder->open = &finder->ranges[finder->count++];
	finder->split |= split;
	finder->spanning |= spanning;
	if (finder->open)
		finder->first = finder->open->start = symbol->address;
	return !symbol->module &&
	       (!finder->first ||
		symbol->address < finder->first + SAME_FILE_REACH);
}

int sampler_find_code(struct session *session, struct error *err)
{
	struct finder finder = {};

	if (maple_symbols_scan(find_code, &finder, err))
		return -1;
	if (!finder.first)
		return fail(
			err, KALLSYMS_HIDDEN_REMEDY,
			"/proc/kallsyms does not show where the store paths are");
	/* A path that has no function of its own is inlined there. */
	if (finder.count < (session->kernel.big_node ? 2 : 3) ||
	    !finder.split || !finder.spanning)
		finder.ranges[finder.count] = finder.dispatcher;
	memcpy(session->shared->open_ended, finder.ranges,
	       sizeof(finder.ranges));
	return 0;
}

int sampler_attach(struct probe *probe, struct bpf_program *on_tick,
		   struct perf_events *events, struct error *err)
{
	struct session *session = probe->session;
	int program = bpf_program__fd(on_tick);
	bool *online = cpus_online(session->nr_cpus);
	int result = 0;

	for (int cpu = 0; cpu < session->nr_cpus && !result; cpu++)
		if (online[cpu] &&
		    perf_events_add_clock(events, session->config.sample_ns,
					  cpu, program))
			result = fail(
				err, "allow perf events",
				"the kernel refuses cpu-clock sampling (%s)",
				strerror(errno));
	if (result)
		perf_events_trim(events, 0);
	free(online);
	return result;
}

void sampler_read(const struct probe *probe, unsigned int tally,
		  struct series *series)
{
	const struct sampler *cpus = probe->object.other_array.elements;
	uint64_t period = probe->session->config.sample_ns, ticks = 0,
		 own_ns = 0;

	series->samples = 0;
	for (int cpu = 0; cpu < probe->session->nr_cpus; cpu++) {
		series->samples += cpus[cpu].samples[tally];
		ticks += cpus[cpu].ticks;
		own_ns += cpus[cpu].own_ns;
	}
	/* No sample falls in the time that taking them takes. */
	series->sample_ns = period - MIN(own_ns / MAX(ticks, 1), period / 2);
}
