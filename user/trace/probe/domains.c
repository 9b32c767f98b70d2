// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/text.h"
#include "trace/probe/calls.h"
#include "trace/probe/domain_layout.h"
#include "trace/probe/domain_life.h"
#include "trace/probe/domain_maps.h"
#include "trace/probe/domains.h"
#include "trace/probe/lock_waits.h"

struct domains {
	struct lock_waits *waits;
	struct domain_life *life;
	/* Those at the start; from the stop on, those since. */
	struct missed_calls missed;
	struct attached_engine {
		const struct probe *iova;
		/* By slot: its domains' frees to the cache and their ends are seen. */
		bool followed[NR_ALLOCATOR_SLOTS];
	} * engines;
	size_t nr_engines;
};

int domains_prepare(struct probe *iova, struct allocator_prefixes prefixes,
		    struct error *err)
{
	struct session *session = iova->session;
	struct config *config = &iova->object.config;

	config->iova_probe = session->nr_iova_probes++;
	for (size_t slot = 0; config->detail && slot < prefixes.count; slot++)
		config->domain_layouts[slot] = domain_layout_of(
			session->types,
			phrase("%salloc_iova", prefixes.of_slot[slot]));
	return domain_maps_share(&iova->object, err);
}

static struct domains *domains_create(const struct probe *iova)
{
	struct domains *domains = xcalloc(1, sizeof(*domains));
	bool by_kprobe = calls_method(iova) == BY_HOOK ?
				 prefers_kprobes(iova->session) :
				 calls_by_kprobe(iova);

	domains->life = domain_life_create(iova->session, by_kprobe);
	domains->waits = lock_waits_attach(iova, by_kprobe);
	return domains;
}

void domains_attach(const struct probe *iova,
		    struct allocator_prefixes prefixes)
{
	struct session *session = iova->session;
	struct allocator_prefixes in_module = {};
	struct attached_engine *engine;
	struct domains *domains;
	bool module_followed;

	if (!session->domains)
		session->domains = domains_create(iova);
	domains = session->domains;
	engine = APPEND(domains->engines, domains->nr_engines);
	engine->iova = iova;
	for_each_in(prefix, prefixes.of_slot, prefixes.count)
		if (**prefix)
			in_module.of_slot[in_module.count++] = *prefix;
	module_followed = domain_life_follow_module(
		domains->life, in_module.of_slot, in_module.count);
	for (size_t slot = 0; slot < prefixes.count; slot++)
		engine->followed[slot] =
			*prefixes.of_slot[slot] ?
				module_followed :
				domain_life_follow_kernel(domains->life);
}

void domains_close(struct session *session)
{
	struct domains *domains = session->domains;

	if (domains) {
		lock_waits_close(domains->waits);
		domain_life_close(domains->life);
		free(domains->engines);
		free(domains);
	}
	domain_maps_close(session->domain_maps);
}

/* NULL for an element of the table that is not in use. */
static const struct attached_engine *engine_of(const struct domains *domains,
					       const struct domain *domain)
{
	for_each_in(engine, domains->engines, domains->nr_engines)
		if (domain->address &&
		    engine->iova->object.config.iova_probe == domain->probe)
			return engine;
	return NULL;
}

static bool is_followed(const struct domains *domains,
			const struct domain *domain)
{
	const struct attached_engine *engine = engine_of(domains, domain);

	return engine && engine->followed[domain->slot];
}

void domains_start(struct session *session)
{
	if (session->domains)
		session->domains->missed =
			domain_life_missed(session->domains->life);
}

void domains_stop(struct session *session)
{
	struct domains *domains = session->domains;
	const struct domain *table;
	struct missed_calls missed;
	size_t count;

	if (!domains)
		return;
	missed = domain_life_missed(domains->life);
	domains->missed.frees = missed.frees - domains->missed.frees;
	domains->missed.ends = missed.ends - domains->missed.ends;
	table = domain_maps_domains(session, &count);
	/* A domain whose end may have been missed may be anything by now. */
	for (size_t i = 0; i < count && !domains->missed.ends; i++)
		if (is_followed(domains, &table[i]) && !table[i].freed)
			domain_life_take_census(domains->life, i + 1);
}

void domains_clear(struct session *session)
{
	if (session->domains)
		domain_maps_clear(session);
}

static char *device_of(const struct domain *domain)
{
	const struct device_name *name = &domain->name;

	if (!*name->device)
		return NULL;
	return text_escape(phrase("%s%s%s", name->device,
				  *name->driver ? " " : "", name->driver));
}

/* Exact unless CPUs share a mark, and then too high. */
static uint64_t count_caching_cpus(const struct domain *domain,
				   uint64_t nr_cpus)
{
	uint64_t count = 0;

	for (uint64_t cpu = 0; cpu < nr_cpus; cpu++)
		count += domain->caching_cpus[cpu % NR_CPU_MARKS / 64] >>
				 cpu % 64 &
			 1;
	return count;
}

static struct iova_domain_report report_on(const struct domains *domains,
					   const struct domain *domain)
{
	const struct probe *iova = engine_of(domains, domain)->iova;
	struct iova_domain_report report = {
		.key = iova->series[IOVA_TALLY(domain->slot, TALLY_ALLOC_OK)]
			       ->key,
		.device = device_of(domain),
		.wait_measured = lock_waits_are_measured(domains->waits),
		.freed = domain->freed,
		.stats = domain->stats,
		.has_free_stats = lock_waits_are_measured(domains->waits),
		.free_stats = domain->free_stats,
		.has_cache_stats = domain->cache_reading != READING_NONE,
		.cache_flushes = domain->cache_flushes,
		.caching_cpus =
			count_caching_cpus(domain, iova->object.config.nr_cpus),
		.census.reading =
			MIN(domain->ranges_reading, domain->cache_reading),
		.census.ranges = domain->ranges,
		.failed_requests = domain->failed_requests,
		.failed_first_tries = domain->failed_first_tries,
		.follows_holders = iova->session->config.stacks &&
				   is_followed(domains, domain),
		.handed_out = domain->handed_out,
		.most_held = domain->most_held,
	};

	memcpy(report.cache, domain->cache, sizeof(report.cache));
	for_each_in(cache, report.cache, NR_CACHED_CLASSES)
		report.census.cached += cache->at_end;
	for_each_in(failed, domain->failed, MAX_FAILED_REQUESTS)
		if (failed->count)
			report.failed[report.nr_failed++] = *failed;
	return report;
}

static void add_notes(const struct domains *domains,
		      const struct domain *domain, struct recording *rec)
{
	const char *engine = engine_of(domains, domain)->iova->engine->name;

	lock_waits_add_notes(domains->waits, rec);
	if (!is_followed(domains, domain))
		recording_add_note(
			rec,
			"No probe could be put on put_iova_domain() or free_iova_fast() of engine %s, so what its domains hold is not known, and one may be several that had one address; use a kernel with kprobes and an engine built by this maplescope; " SEE_DEBUG
			".",
			engine);
	else if (domains->missed.ends)
		recording_add_note(
			rec,
			"The kernel withheld the end of an IOVA domain from the probe, so those in use were not read, and one may be two that had one address; record again.");
	else if (domain->layout.tree.kind == RANGE_TREE_UNKNOWN ||
		 !domain->layout.cache.magazine_size)
		recording_add_note(
			rec,
			"What the domains of engine %s hold could not all be read: it has no BTF, or its structures are not the usual ones.",
			engine);
}

void domains_read(const struct session *session, struct recording *rec)
{
	const struct domains *domains = session->domains;
	const struct domain *table;
	size_t count;

	if (!domains)
		return;
	table = domain_maps_domains(session, &count);
	for (size_t i = 0; i < count; i++) {
		struct iova_domain_report *report;

		if (!engine_of(domains, &table[i]))
			continue;
		report = APPEND(rec->details.domains, rec->details.nr_domains);
		*report = report_on(domains, &table[i]);
		report->number = i + 1;
		add_notes(domains, &table[i], rec);
	}
	recording_add_loss(
		rec, "domain_table_full",
		"IOVA calls counted without their domain, because the table was full",
		session->shared->domains_lost);
	recording_add_loss(
		rec, LOSS_OF_FREES,
		"frees to an IOVA cache that the kernel withheld from the probe, so their ranges may pass for held",
		domains->missed.frees);
	recording_add_loss(
		rec, LOSS_OF_HELD_RANGES,
		"IOVA ranges whose holder was not kept, because the table was full",
		session->shared->held_ranges_lost);
}
