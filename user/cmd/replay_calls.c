// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/text.h"
#include "cmd/replay.h"
#include "cmd/unequal_work.h"
#include "replay/iova_recordings.h"
#include "replay/recordings.h"
#include "replay/timing.h"
#include "view/text/comparison.h"

struct call_replay {
	struct replay *replay;
	size_t capture;
	struct iova_runs runs;
	/* For each contender that did not go wrong: a phrase of how it fared. */
	const char **notes;
};

#define for_each_contender(self, each) \
	for_each_in(each, (self)->runs.contenders, (self)->runs.nr_contenders)

static bool is_wanted(const struct replay *replay,
		      const struct allocator *allocator)
{
	int wanted = replay->options.allocator;

	/* With one source, the others are compared with the kernel's. */
	return wanted < 0 || allocator == &allocators[wanted] ||
	       (allocator == kernel_allocator && replay->nr_sources == 1);
}

static void choose_contenders(struct call_replay *self)
{
	const struct replay *replay = self->replay;
	struct iova_runs *runs = &self->runs;

	for_each_allocator(allocator) {
		for_each_in(source, replay->iova_sources, replay->nr_sources) {
			if (!is_wanted(replay, allocator))
				continue;
			if (source_has_allocator(source, allocator))
				*APPEND(runs->contenders, runs->nr_contenders) =
					(struct contender){ .source = source,
							    .allocator =
								    allocator };
			else
				notice("the %s allocator needs a newer maple tree than %s has, so it is left out there",
				       allocator->name, source->title);
		}
	}
}

/* What @contender is compared with; NULL if it is a base itself, or has none. */
static const struct contender *base_of(const struct call_replay *self,
				       const struct contender *contender)
{
	const struct allocator *allocator = self->replay->nr_sources == 1 ?
						    kernel_allocator :
						    contender->allocator;

	for_each_contender(self, base)
		if (base->source == self->replay->iova_sources &&
		    base->allocator == allocator)
			return base == contender ? NULL : base;
	return NULL;
}

static void report_fault(struct call_replay *self,
			 const struct contender *contender)
{
	struct replay *replay = self->replay;

	replay_print_output(&contender->fault);
	notice("the %s allocator of %s %s at line %" PRIu32 " of %s",
	       contender->allocator->name, contender->source->title,
	       contender->fault.what, contender->faulty_line,
	       replay->captures[self->capture]->path);
	if (contender->source == replay->iova_sources)
		replay->base_went_wrong = true;
	else
		replay->other_went_wrong = true;
}

/* Whether the allocations that failed here did so in the capture too. */
static const char *marks_text(const struct iova_summary *summary)
{
	const char *them = summary->failures == 1 ? "it" : "them";

	if (!summary->new_failures)
		return phrase("The capture marks %s `failed` too.", them);
	if (summary->new_failures < summary->failures)
		them = phrase("%s of them", count_text(summary->new_failures));
	return phrase("The capture does not mark %s `failed`.", them);
}

static const char *failures_text(const struct iova_summary *summary)
{
	const char *text = NO_FAILED_ALLOCATION;

	if (summary->failures)
		text = phrase("Allocation failed at %s. %s",
			      iova_failed_lines(summary), marks_text(summary));
	if (summary->new_successes)
		text = phrase(
			"%s %s that the capture marks `failed` succeeded.",
			text,
			counted_text(summary->new_successes, "allocation"));
	return text;
}

static const char *how_it_fared(const struct call_replay *self,
				const struct contender *contender)
{
	struct iova_summary summary = iova_mean_summary(&self->runs, contender);
	enum clock_kind clock = self->replay->machine->clock;

	return phrase("On %s" SLOWEST_CALL "%s, at line %" PRIu32 ". %s",
		      contender->allocator->name,
		      duration_text(clock, (double)summary.slowest_ns),
		      summary.slowest_line, failures_text(&summary));
}

static struct recording *begin_recording(const struct call_replay *self,
					 const struct built_source *source)
{
	const struct steps *steps = self->replay->captures[self->capture];
	struct recording *rec = replay_new_recording(self->replay);

	replay_name_recording(rec, steps, source, self->runs.batch);
	iova_note_capture(rec, steps);
	return rec;
}

static void add_contender(const struct call_replay *self, struct recording *rec,
			  const struct contender *contender, size_t run)
{
	iova_add_series(rec, &self->runs, contender, run);
	recording_add_note(rec, "%s",
			   self->notes[contender - self->runs.contenders]);
}

static void compare(const struct call_replay *self,
		    const struct contender *const sides[NR_SIDES])
{
	struct comparison *cmp = comparison_create();
	struct replay *replay = self->replay;
	const struct lone_failures failures[NR_SIDES] = {
		[BASE] = iova_lone_failures(self->runs.steps, sides[BASE],
					    sides[NEW]),
		[NEW] = iova_lone_failures(self->runs.steps, sides[NEW],
					   sides[BASE]),
	};

	for (int side = BASE; side < NR_SIDES; side++)
		cmp->sides[side].allocator = sides[side]->allocator;
	for (int side = BASE; side < NR_SIDES; side++) {
		for (size_t run = 0; run < self->runs.runs_each; run++) {
			struct recording *rec =
				begin_recording(self, sides[side]->source);

			add_contender(self, rec, sides[side], run);
			comparison_add(cmp, side, rec);
			recording_destroy(rec);
		}
	}
	comparison_judge(cmp);
	warn_of_lone_failures(cmp, failures);
	*APPEND(replay->comparisons, replay->nr_comparisons) = cmp;
}

/* A saved run has all the allocators of its source, as one from the module would. */
static int save_run(const struct call_replay *self, size_t side, size_t run,
		    struct error *err)
{
	const struct built_source *source = &self->replay->iova_sources[side];
	struct recording *rec = begin_recording(self, source);
	int status = 0;

	for_each_contender(self, contender)
		if (contender->source == source && !contender->fault.what)
			add_contender(self, rec, contender, run);
	if (rec->nr_series)
		status = replay_save_run(self->replay, self->capture, side,
					 true, run, rec, err);
	recording_destroy(rec);
	return status;
}

/* Where a range lies depends on the allocator, so this shows only in a play. */
static int check_reserves(const struct call_replay *self, struct error *err)
{
	for_each_contender(self, contender)
		if (contender->line_of_reserve)
			return fail(
				err,
				"put the 'reserve' before the allocations, or reserve other pages",
				"%s, line %" PRIu32
				": it reserves pages of a range that is in use or cached, which reserve_iova() does not take away, so line %" PRIu32
				" was given reserved pages",
				self->replay->captures[self->capture]->path,
				contender->line_of_reserve,
				contender->faulty_line);
	return 0;
}

static int conclude(struct call_replay *self, struct error *err)
{
	const struct replay *replay = self->replay;
	size_t runs_each = self->runs.runs_each;
	bool has_pair = false;

	if (check_reserves(self, err))
		return -1;
	for_each_contender(self, contender) {
		if (contender->fault.what)
			report_fault(self, contender);
		else
			self->notes[contender - self->runs.contenders] =
				how_it_fared(self, contender);
	}
	for_each_contender(self, contender) {
		const struct contender *base = base_of(self, contender);

		has_pair |= !!base;
		if (base && !base->fault.what && !contender->fault.what)
			compare(self, (const struct contender *[]){
					      base, contender });
	}
	for (size_t i = 0;
	     replay->options.folder && i < replay->nr_sources * runs_each; i++)
		if (save_run(self, i / runs_each, i % runs_each, err))
			return -1;
	return has_pair ?
		       0 :
		       fail(err,
			    "give another --source or a --patch, or name another --allocator",
			    "there is only one allocator to play %s on, and so nothing to compare",
			    replay->captures[self->capture]->path);
}

int replay_calls(struct replay *replay, size_t capture, struct error *err)
{
	const struct iova_steps *steps = &replay->captures[capture]->calls;
	struct call_replay self = {
		replay, capture,
		.runs = { steps, .runs_each = replay->options.runs ?:
						      usual_runs(steps->count) }
	};
	int status;

	choose_contenders(&self);
	self.notes = xcalloc(self.runs.nr_contenders + 1, sizeof(*self.notes));
	status = iova_runs_play(&self.runs, err) ?: conclude(&self, err);
	iova_runs_free(&self.runs);
	free(self.notes);
	return status;
}
