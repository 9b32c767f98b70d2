// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "trace/machine.h"
#include "trace/sampler.h"
#include "trace/stores.h"
#include "trace/symbols/kallsyms.h"

/* They all come from one source file. */
#define REACH (1 << 20)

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
	       (!finder->first || symbol->address < finder->first + REACH);
}

static int find_ranges(struct session *session, struct error *err)
{
	struct finder finder = {};

	if (kallsyms_scan(find_code, &finder, err))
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

struct search {
	struct session *session;
	struct error *why_not;
};

static void *search(void *data)
{
	const struct search *job = data;

	find_ranges(job->session, job->why_not);
	return NULL;
}

int sampler_load(struct probe *probe, struct error *why_not)
{
	struct search job = { probe->object.session, why_not };
	pthread_t thread;
	int result;

	object_use(&probe->object, "on_tick");
	if (pthread_create(&thread, NULL, search, &job)) {
		search(&job);
		return object_load(&probe->object);
	}
	result = object_load(&probe->object);
	pthread_join(thread, NULL);
	return result;
}

int sampler_attach(struct probe *probe, struct events *events,
		   struct error *err)
{
	struct session *session = probe->object.session;
	int program = bpf_program__fd(object_use(&probe->object, "on_tick"));
	bool *online = machine_online_cpus(session->nr_cpus);
	int result = 0;

	for (int cpu = 0; cpu < session->nr_cpus && !result; cpu++)
		if (online[cpu] &&
		    events_add_clock(events, session->config.sample_ns, cpu,
				     program))
			result = fail(
				err, "allow perf events",
				"the kernel refuses cpu-clock sampling (%s)",
				strerror(errno));
	if (result)
		events_trim(events, 0);
	free(online);
	return result;
}

void sampler_read(const struct probe *probe, struct series *series)
{
	const struct sampler *cpus = probe->object.arrays[SAMPLERS];
	uint64_t period = probe->object.session->config.sample_ns, ticks = 0,
		 own_ns = 0;

	series->samples = 0;
	for (int cpu = 0; cpu < probe->object.session->nr_cpus; cpu++) {
		series->samples += cpus[cpu].samples[STORE_TALLY(
			NUMBER(series->key.tree, name_of_tree),
			NUMBER(series->key.path, name_of_path))];
		ticks += cpus[cpu].ticks;
		own_ns += cpus[cpu].own_ns;
	}
	/* No sample falls in the time that taking them takes. */
	series->sample_ns = period - MIN(own_ns / MAX(ticks, 1), period / 2);
}
