// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <glob.h>
#include <string.h>

#include "ops/ops.h"
#include "trace/capture/call_capturer.h"
#include "trace/capture/call_history.h"
#include "trace/probe/attach_point.h"

#include "capture_calls.skel.h"

/* For half a million records. */
#define RING_SIZE (32 << 20)
#define MOST_LISTED (1 << 23)

struct call_capturer {
	struct capture_request *request;
	struct object object;
	struct call_capture_state *state;
	struct ring_buffer *ring;
	struct call_log log;
	size_t next_to_list; /* the index of a domain */
};

bool machine_may_have_domains(const struct session *session)
{
	glob_t groups;
	bool has_iommu =
		!glob("/sys/kernel/iommu_groups/*", GLOB_NOSORT, NULL, &groups);

	globfree(&groups);
	return has_iommu || session->control.fd >= 0;
}

static int on_record(void *log, void *record, size_t size)
{
	call_log_add(log, record);
	return 0;
}

static int attach_programs(struct object *object)
{
	const struct capture_calls_bpf *skel = object->skeleton;
	/* Inner calls first, so that none is missed inside an outer one that is seen. */
	const struct {
		struct bpf_program *program;
		const char *function;
	} sites[] = {
		{ skel->progs.on_alloc, replayed_search->function },
		{ skel->progs.on_alloc_fast, replayed_request->function },
		{ skel->progs.on_free, replayed_free->function },
		{ skel->progs.on_free_range, "__free_iova" },
		{ skel->progs.on_free_fast, "free_iova_fast" },
		{ skel->progs.on_reserve, "reserve_iova" },
		{ skel->progs.on_init_domain, "init_iova_domain" },
		{ skel->progs.on_put_domain, "put_iova_domain" },
	};

	bpf_map__set_max_entries(skel->maps.ring, RING_SIZE);
	program_enable(skel->progs.list_ranges);
	for_each_in(site, sites, ARRAY_SIZE(sites)) {
		if (attach_point_set(object, site->program, site->function))
			return -1;
		program_enable(site->program);
	}
	if (object_load(object))
		return -1;
	for_each_in(site, sites, ARRAY_SIZE(sites))
		if (object_attach(object, site->program))
			return -1;
	return 0;
}

static int set_up(struct call_capturer *capturer, struct session *session,
		  struct error *err)
{
	const struct capture_calls_bpf *skel =
		OBJECT_OPEN(&capturer->object, capture_calls, session, err);

	if (!skel)
		return -1;
	if (!attach_programs(&capturer->object))
		capturer->state = map_into_memory(skel->maps.data_capture);
	if (capturer->state)
		capturer->ring = ring_buffer__new(bpf_map__fd(skel->maps.ring),
						  on_record, &capturer->log,
						  NULL);
	if (capturer->ring)
		return 0;
	fail(err, "use a kernel that allows fentry programs; " SEE_DEBUG,
	     "the kernel refuses the programs that capture IOVA calls (%s)",
	     strerror(errno));
	blame_shortage(session, "capturing", err);
	return -1;
}

struct call_capturer *call_capturer_create(struct session *session,
					   struct capture_request *request,
					   struct error *err)
{
	struct call_capturer *capturer = xcalloc(1, sizeof(*capturer));

	capturer->request = request;
	capturer->log.most_calls = request->limit / sizeof(struct logged_call);
	if (!set_up(capturer, session, err))
		return capturer;
	call_capturer_destroy(capturer);
	return NULL;
}

void call_capturer_destroy(struct call_capturer *capturer)
{
	const struct capture_calls_bpf *skel;

	if (!capturer)
		return;
	skel = capturer->object.skeleton;
	ring_buffer__free(capturer->ring);
	if (capturer->state)
		unmap_from_memory(skel->maps.data_capture, capturer->state);
	object_close(&capturer->object);
	call_log_free(&capturer->log);
	free(capturer);
}

/* A range that was freed as it was read may be nonsense. */
static void keep_listed(struct logged_domain *domain,
			const struct call_capture_state *state)
{
	for_each_in(range, state->listed, state->nr_listed)
		if (range->last <= UINT64_MAX / domain->granule)
			*APPEND(domain->listed, domain->nr_listed) = *range;
}

/* Lists some more of the domain's ranges. Returns whether there are yet more. */
static bool list_more(struct call_capturer *capturer, size_t index)
{
	const struct capture_calls_bpf *skel = capturer->object.skeleton;
	struct call_capture_state *state = capturer->state;
	struct logged_domain *domain;
	bool has_failed = program_run(skel->progs.list_ranges) ||
			  state->has_failed;

	/* This also tells whether the domain was put, and so maybe freed, meanwhile. */
	ring_buffer__consume(capturer->ring);
	domain = &capturer->log.domains[index];
	/* Ranges would pass for earlier ones if a full log had turned their calls away. */
	if (has_failed || capturer->log.is_full || !domain->address ||
	    domain->nr_listed >= MOST_LISTED)
		return false;
	keep_listed(domain, state);
	domain->is_listed = state->nr_listed < RANGES_AT_ONCE;
	return !domain->is_listed;
}

void call_capturer_drain(struct call_capturer *capturer)
{
	struct call_log *log = &capturer->log;

	ring_buffer__consume(capturer->ring);
	while (capturer->next_to_list < log->nr_domains) {
		size_t index = capturer->next_to_list++;

		if (!log->domains[index].is_older ||
		    !log->domains[index].address)
			continue;
		capturer->state->domain = log->domains[index].address;
		/* That of the tree's anchor, which is no range. */
		capturer->state->below = UINT64_MAX;
		while (list_more(capturer, index))
			;
	}
}

void call_capturer_start(struct call_capturer *capturer)
{
	capturer->state->is_on = true;
}

void call_capturer_stop(struct call_capturer *capturer)
{
	/* A list means nothing without the calls that were made while it was taken. */
	call_capturer_drain(capturer);
	capturer->state->is_on = false;
	ring_buffer__consume(capturer->ring);
	capturer->log.lost =
		capturer->state->lost + object_misses(&capturer->object);
}

void call_capturer_write(struct call_capturer *capturer)
{
	call_history_write(capturer->request, &capturer->log);
}
