// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/phrase.h"
#include "capture/contents.h"
#include "capture/words.h"
#include "replay/steps.h"

/* A player's tree. It serves several of the capture's, one after another. */
struct slot {
	struct contents contents;
	uint8_t kind;
	bool is_approximate;
	uint32_t next_free;
};

#define NO_SLOT UINT32_MAX

struct loading {
	struct steps *steps;
	FILE *out;
	const struct first_store_hook *hook;
	/* By the capture's number of a tree: its slot plus one, or 0. Mostly untouched. */
	uint32_t *slot_numbers;
	struct slot *slots;
	uint32_t first_free;
	uint64_t live_ranges;
};

static int find_slot(const struct loading *loading, uint32_t *tree,
		     struct error *err)
{
	uint32_t number = loading->slot_numbers[*tree];

	if (!number)
		return fail(
			err,
			"keep its 'new' or 'copy' line before this one, and its 'destroy' after",
			"there is no tree %" PRIu32 " at this point", *tree);
	*tree = number - 1;
	return 0;
}

static int open_slot(struct loading *loading, uint32_t tree, struct error *err)
{
	uint32_t slot = loading->first_free;

	if (loading->slot_numbers[tree])
		return fail(err, "destroy it first, or choose another number",
			    "there is a tree %" PRIu32 " already", tree);
	if (slot == NO_SLOT) {
		slot = loading->steps->nr_trees;
		APPEND(loading->slots, loading->steps->nr_trees);
	} else {
		loading->first_free = loading->slots[slot].next_free;
	}
	loading->slots[slot] = (struct slot){};
	loading->slot_numbers[tree] = slot + 1;
	return 0;
}

static void apply(struct loading *loading, const struct step *step)
{
	const struct capture_event *event = &step->event;
	struct slot *slot = &loading->slots[event->tree];
	struct steps *steps = loading->steps;

	switch (event->kind) {
	case CAPTURE_NEW:
		slot->kind = event->tree_kind;
		break;
	case CAPTURE_COPY:
		slot->kind = loading->slots[event->original].kind;
		contents_copy(&slot->contents,
			      &loading->slots[event->original].contents);
		break;
	case CAPTURE_MAPPED:
		steps->approximate_trees += !slot->is_approximate;
		slot->is_approximate = true;
		__attribute__((fallthrough));
	case CAPTURE_SET:
		contents_store(&slot->contents,
			       (struct range){ event->first, event->last,
					       entry_of_line(step->line) });
		break;
	case CAPTURE_CLEAR:
		contents_store(&slot->contents,
			       (struct range){ event->first, event->last, 0 });
		break;
	case CAPTURE_BULK:
		steps->most_in_bulk = MAX(steps->most_in_bulk, event->count);
		break;
	case CAPTURE_DESTROY:
		contents_free(&slot->contents);
		slot->next_free = loading->first_free;
		loading->first_free = event->tree;
		break;
	}
}

static void add_step(struct loading *loading, struct step *step)
{
	const struct slot *slot = &loading->slots[step->event.tree];
	struct steps *steps = loading->steps;

	loading->live_ranges -= slot->contents.nr_ranges;
	apply(loading, step);
	loading->live_ranges += slot->contents.nr_ranges;
	step->event.tree_kind = slot->kind;
	step->digest = slot->contents.digest;
	if (loading->live_ranges >= steps->peak.ranges) {
		steps->peak.ranges = loading->live_ranges;
		steps->peak.step = steps->count;
	}
	steps->nr_stores += is_store(step);
	steps->count++;
	fwrite_unlocked(step, sizeof(*step), 1, loading->out);
}

static int add_event(void *context, const struct capture_event *event,
		     uint32_t line, struct error *err)
{
	struct step step = { .event = *event, .line = line };
	struct loading *loading = context;
	struct steps *steps = loading->steps;

	if (event->kind == CAPTURE_LOST) {
		steps->first_loss_line = steps->first_loss_line ?: line;
		steps->lost += event->count;
		return 0;
	}
	if (event->kind == CAPTURE_COPY &&
	    find_slot(loading, &step.event.original, err))
		return -1;
	if ((event->kind == CAPTURE_NEW || event->kind == CAPTURE_COPY) &&
	    open_slot(loading, event->tree, err))
		return -1;
	if (find_slot(loading, &step.event.tree, err))
		return -1;
	if (event->kind == CAPTURE_DESTROY)
		loading->slot_numbers[event->tree] = 0;
	if (is_store(&step) && !steps->nr_stores && loading->hook &&
	    loading->hook->call(loading->hook->context, err))
		return -1;
	add_step(loading, &step);
	return 0;
}

static int does_not_fit(const struct steps *steps, struct error *err)
{
	return fail(err, "free some memory, or cut the capture down",
		    "%s does not fit in memory (%s)", steps->path,
		    strerror(errno));
}

static int read_steps(struct steps *steps, FILE *out,
		      const struct first_store_hook *hook, struct error *err)
{
	struct loading loading = {
		.steps = steps,
		.out = out,
		.hook = hook,
		.slot_numbers = xcalloc(MAX_TREE_NUMBER + 1, sizeof(uint32_t)),
		.first_free = NO_SLOT,
	};
	const struct capture_visitors visitors = { .store = add_event,
						   .store_context = &loading,
						   .call = iova_steps_add,
						   .call_context =
							   &steps->calls };
	int status = capture_read(steps->path, &steps->heading, &visitors, err);

	for_each_in(slot, loading.slots, steps->nr_trees)
		contents_free(&slot->contents);
	free(loading.slots);
	free(loading.slot_numbers);
	if (!status && (fflush(out) || ferror(out)))
		return does_not_fit(steps, err);
	if (!status && !steps->nr_stores && !steps->calls.nr_calls)
		return fail(err, "capture a workload that maps memory",
			    "%s has no store and no IOVA call to replay",
			    steps->path);
	return status;
}

static int load(struct steps *steps, const struct first_store_hook *hook,
		struct error *err)
{
	FILE *out = steps->fd < 0 ? NULL : fdopen(dup(steps->fd), "w");
	void *memory;
	int status;

	if (!out)
		return does_not_fit(steps, err);
	status = read_steps(steps, out, hook, err);
	fclose(out);
	if (status || !steps->count)
		return status;
	memory = mmap(NULL, steps->count * sizeof(struct step), PROT_READ,
		      MAP_SHARED, steps->fd, 0);
	if (memory == MAP_FAILED)
		return does_not_fit(steps, err);
	steps->all = memory;
	return 0;
}

struct steps *steps_load(const char *path, const struct first_store_hook *hook,
			 struct error *err)
{
	struct steps *steps = xcalloc(1, sizeof(*steps));

	steps->path = path;
	steps->fd = memfd_create("steps", MFD_CLOEXEC);
	if (!load(steps, hook, err))
		return steps;
	steps_destroy(steps);
	return NULL;
}

void steps_destroy(struct steps *steps)
{
	if (steps->all)
		munmap((void *)steps->all, steps->count * sizeof(struct step));
	if (steps->fd >= 0)
		close(steps->fd);
	capture_heading_free(&steps->heading);
	iova_steps_free(&steps->calls);
	free(steps);
}

const char *step_text(const struct steps *steps, uint32_t index)
{
	const struct step *step = &steps->all[index];
	const char *name = capture_event_names[step->event.kind];
	uint64_t stores = 0;

	if (!is_store(step))
		return phrase("the '%s' on line %" PRIu32 " of %s", name,
			      step->line, steps->path);
	for (const struct step *each = steps->all; each <= step; each++)
		stores += is_store(each);
	return phrase("store %s, the '%s' of %#" PRIx64 "-%#" PRIx64
		      " on line %" PRIu32 " of %s",
		      count_text(stores), name, step->event.first,
		      step->event.last, step->line, steps->path);
}
