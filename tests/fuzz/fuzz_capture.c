// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "capture/iova_line.h"
#include "capture/line.h"
#include "capture/writer.h"
#include "replay/steps.h"
#include "tests/fuzz/fuzz.h"

/* What was read must come back the same, once it is written. */
static int write_and_read(void *context, const struct capture_event *event,
			  uint32_t line, struct error *err)
{
	struct capture_event again;
	char *text, *rest;
	FILE *out = text_stream(&text);
	const char *keyword;

	capture_write_event(out, event);
	fclose(out);
	rest = text;
	keyword = capture_next_word(&rest);
	assert(!capture_parse_event(keyword, rest, &again, err));
	assert(again.kind == event->kind && again.tree == event->tree &&
	       again.first == event->first && again.last == event->last &&
	       again.path == event->path &&
	       again.tree_kind == event->tree_kind);
	free(text);
	return 0;
}

static int write_and_read_call(void *context, const struct iova_event *event,
			       uint32_t line, struct error *err)
{
	struct iova_event again;
	char *text, *rest;
	FILE *out = text_stream(&text);

	iova_event_write(out, event);
	fclose(out);
	rest = text;
	assert(iova_event_kind_named(capture_next_word(&rest)) == event->kind);
	assert(!iova_event_parse(event->kind, rest, &again, err));
	assert(again.pages == event->pages && again.limit == event->limit &&
	       again.name == event->name && again.domain == event->domain &&
	       again.cpu == event->cpu && again.caller == event->caller &&
	       again.has_failed == event->has_failed &&
	       again.is_unaligned == event->is_unaligned &&
	       again.never_flushes == event->never_flushes &&
	       again.is_partial == event->is_partial);
	free(text);
	return 0;
}

/* A player of IOVA calls trusts all of this. */
static void check_calls(const struct iova_steps *steps)
{
	bool *is_open = xcalloc(steps->nr_domains + 1, sizeof(*is_open));
	/* For each live range, its domain plus one. */
	uint32_t *owners = xcalloc(steps->nr_ranges + 1, sizeof(*owners));

	for_each_in(step, steps->all, steps->count) {
		bool takes = step->action == MS_IOVA_HOLD ||
			     MS_IOVA_IS_ALLOC(step->action);
		bool has_range = (takes || MS_IOVA_HAS_CPU(step->action)) &&
				 !(step->flags & MS_IOVA_FAILED);

		assert(is_open[step->domain] !=
		       (step->action == MS_IOVA_CREATE));
		is_open[step->domain] = step->action != MS_IOVA_DESTROY;
		assert(!MS_IOVA_HAS_CPU(step->action) ||
		       step->cpu < steps->nr_cpus);
		if (!has_range)
			continue;
		assert(step->pages && step->range < steps->nr_ranges);
		assert(owners[step->range] == (takes ? 0 : step->domain + 1U));
		owners[step->range] = takes ? step->domain + 1 : 0;
	}
	free(is_open);
	free(owners);
}

/* A player of stores trusts all of this. */
static void check_steps(const struct steps *steps)
{
	bool *is_live = xcalloc(steps->nr_trees, sizeof(*is_live));

	assert(steps->peak.step < steps->count);
	for_each_in(step, steps->all, steps->count) {
		const struct capture_event *event = &step->event;
		bool makes_tree = event->kind == CAPTURE_NEW ||
				  event->kind == CAPTURE_COPY;

		assert(is_live[event->tree] != makes_tree);
		assert(event->kind != CAPTURE_COPY || is_live[event->original]);
		assert(!is_store(step) || event->first <= event->last);
		assert(event->path < NR_STORE_PATHS &&
		       event->tree_kind < NR_CAPTURE_TREE_KINDS);
		is_live[event->tree] = event->kind != CAPTURE_DESTROY;
	}
	free(is_live);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("capture", 0);
	const char *path = phrase("/proc/self/fd/%d", fd);
	struct capture_heading heading;
	struct error err = {};
	struct steps *steps;

	assert(write(fd, data, size) == (ssize_t)size);
	capture_read(path, &heading,
		     &(struct capture_visitors){ .store = write_and_read,
						 .call = write_and_read_call },
		     &err);
	capture_heading_free(&heading);
	steps = steps_load(path, NULL, &err);
	if (steps) {
		if (steps->count)
			check_steps(steps);
		check_calls(&steps->calls);
		steps_destroy(steps);
	} else {
		assert(strstr(err.cause, path) && *err.remedy);
	}
	close(fd);
	phrases_free();
	return 0;
}
