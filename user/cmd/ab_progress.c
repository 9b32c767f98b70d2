// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/ab_progress.h"
#include "cmd/status_line.h"
#include "files/folder.h"

#define STAGES_FILE "stages"
#define POLL_NS (NSEC_PER_SEC / 20)

/* In a log, the seconds from one line to the next: */
#define LOG_BRIEF_STAGE_AFTER 5
#define LOG_LAYOUT_AFTER 10
#define LOG_SIGN_OF_LIFE_AFTER 30

static const struct stage_row {
	const char *name;
	bool has_layouts;
	bool is_brief; /* as a rule, and then not worth a line in a log */
} stages[NR_STAGES] = {
	[STAGE_PREPARING] = { .name = "fetching and preparing the kernel",
			      .is_brief = true },
	[STAGE_BOOTING] = { .name = "booting" },
	[STAGE_UNTRACED] = { .name = "running untraced", .has_layouts = true },
	[STAGE_TRACED] = { .name = "running traced", .has_layouts = true },
	[STAGE_FINISHING] = { .name = "shutting down", .is_brief = true },
};

struct progress {
	struct estimate *estimate;
	unsigned int layouts; /* 0 if the runs are not sweeps */
	bool is_on_terminal, has_logged_estimate;

	/* Of the run that is under way: */
	const char *brief_name; /* shown in place of its stages; or NULL */
	int stages_file;
	off_t bytes_read;
	struct step step, logged_step;
	/* When the stage and the step began, and when the log last got a line */
	uint64_t stage_ns, step_ns, logged_ns;
};

struct progress *progress_create(size_t kernels, unsigned int layouts)
{
	struct progress *progress = xcalloc(1, sizeof(*progress));

	progress->estimate = estimate_create(kernels, layouts ?: 1);
	progress->layouts = layouts;
	progress->is_on_terminal = status_line_is_possible();
	return progress;
}

void progress_destroy(struct progress *progress)
{
	if (progress)
		estimate_destroy(progress->estimate);
	free(progress);
}

void progress_plan_run(struct progress *progress, size_t kernel)
{
	estimate_plan_run(progress->estimate, kernel);
}

void progress_name_run(struct progress *progress, const char *name,
		       bool in_detail)
{
	char *inert = text_escape(name);

	progress->brief_name = in_detail ? NULL : phrase("%s", inert);
	if (in_detail)
		notice("%s", name);
	free(inert);
}

static double seconds_since(uint64_t ns)
{
	return (double)(now_ns() - ns) / NSEC_PER_SEC;
}

/* "40 s", "2 min 30 s", "12 min" or "1 h 10 min" */
static void print_duration(FILE *out, unsigned long seconds)
{
	static const struct {
		const char *name;
		unsigned long seconds;
	} units[] = { { "h", 3600 }, { "min", 60 }, { "s", 1 } };
	const char *space = "";

	for_each_in(unit, units, ARRAY_SIZE(units)) {
		if (seconds < unit->seconds)
			continue;
		fprintf(out, "%s%lu %s", space, seconds / unit->seconds,
			unit->name);
		seconds %= unit->seconds;
		space = " ";
	}
}

/* An estimate is good to a tenth at best, so it is rounded to a multiple of this. */
static double precision_for(double seconds)
{
	if (seconds < 60)
		return 5;
	if (seconds < 180)
		return 10;
	return seconds < 3600 ? 60 : 600;
}

void time_left_print(FILE *out, struct time_left left)
{
	bool is_bound = left.kind == LEFT_AT_LEAST;
	double unit = precision_for(left.seconds), units = left.seconds / unit;

	if (left.kind == LEFT_UNKNOWN)
		return;
	units = is_bound ? floor(units) : fmax(round(units), 1);
	fputs(is_bound ? "; at least " : "; about ", out);
	print_duration(out, (unsigned long)(units * unit));
	fputs(" left in all", out);
}

static struct time_left time_left(const struct progress *progress)
{
	return estimate_time_left(progress->estimate, progress->step,
				  seconds_since(progress->step_ns));
}

static void print_stage(FILE *out, const struct progress *progress)
{
	const struct stage_row *stage = &stages[progress->step.stage];
	unsigned long so_far = (unsigned long)seconds_since(progress->stage_ns);

	fprintf(out, "maplescope:   %s", stage->name);
	if (stage->has_layouts && progress->layouts)
		fprintf(out, ", layout %u of %u", progress->step.layout + 1,
			progress->layouts);
	if (so_far) {
		fputs(" (", out);
		print_duration(out, so_far);
		fputs(")", out);
	}
}

/* None of it is the guest's text. Free it: phrases would pile up for hours. */
static char *describe(const struct progress *progress, struct time_left left)
{
	char *text;
	FILE *out = text_stream(&text);

	if (progress->brief_name)
		fprintf(out, "maplescope: %s", progress->brief_name);
	else
		print_stage(out, progress);
	time_left_print(out, left);
	fclose(out);
	return text;
}

static bool log_is_due(const struct progress *progress, struct time_left left)
{
	struct step step = progress->step, logged = progress->logged_step;
	double silence = seconds_since(progress->logged_ns);

	if (progress->brief_name)
		return logged.stage == NR_STAGES ||
		       silence >= LOG_SIGN_OF_LIFE_AFTER;
	if (step.stage != logged.stage)
		return !stages[step.stage].is_brief ||
		       seconds_since(progress->stage_ns) >=
			       LOG_BRIEF_STAGE_AFTER;
	if (left.kind == LEFT_ABOUT && !progress->has_logged_estimate)
		return true;
	if (step.layout != logged.layout)
		return silence >= LOG_LAYOUT_AFTER;
	return silence >= LOG_SIGN_OF_LIFE_AFTER;
}

static void show(struct progress *progress)
{
	struct time_left left = time_left(progress);
	char *text;

	if (!progress->is_on_terminal && !log_is_due(progress, left))
		return;
	text = describe(progress, left);
	if (progress->is_on_terminal)
		status_line_show(text);
	else
		fprintf(stderr, "%s\n", text);
	free(text);
	progress->logged_step = progress->step;
	progress->logged_ns = now_ns();
	progress->has_logged_estimate |= left.kind == LEFT_ABOUT;
}

static void begin_step(struct progress *progress, struct step step)
{
	progress->step = step;
	progress->step_ns = now_ns();
	if (!step.layout)
		progress->stage_ns = progress->step_ns;
	show(progress);
}

static void end_step(struct progress *progress)
{
	estimate_add_step(progress->estimate, progress->step,
			  seconds_since(progress->step_ns));
}

/* The guest can write anything there, so we look only for the line that is due. */
static bool read_line_of(struct progress *progress, enum stage stage)
{
	const char *line = stage_line(stage);
	ssize_t length = (ssize_t)strlen(line);
	char found[16];

	if (pread(progress->stages_file, found, sizeof(found),
		  progress->bytes_read) < length ||
	    memcmp(found, line, length) != 0)
		return false;
	progress->bytes_read += length;
	return true;
}

static void catch_up(struct progress *progress)
{
	while (progress->step.stage != STAGE_FINISHING) {
		struct step next =
			step_after(progress->step, progress->layouts ?: 1);

		if (!read_line_of(progress, next.stage))
			return;
		end_step(progress);
		begin_step(progress, next);
	}
}

/* Returns the guest's status. */
static int follow(struct progress *progress, size_t kernel, struct child *guest)
{
	estimate_begin_run(progress->estimate, kernel);
	progress->bytes_read = 0;
	progress->logged_step = (struct step){ NR_STAGES, 0 };
	begin_step(progress, (struct step){ STAGE_PREPARING, 0 });
	while (!child_ends_within(guest, POLL_NS)) {
		catch_up(progress);
		show(progress);
	}
	catch_up(progress);
	/* If lines are missing, the time since the last is not that of one step. */
	if (progress->step.stage == STAGE_FINISHING)
		end_step(progress);
	status_line_clear();
	return guest->status;
}

int progress_run_guest(struct progress *progress, size_t kernel,
		       const char *folder, struct child *guest,
		       char *const argv[], struct error *err)
{
	const char *path = phrase("%s/" STAGES_FILE, folder);
	/* Held open, as the guest could put a link in the place of either. */
	int directory = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int status = -1;

	if (directory < 0)
		return cannot_write(path, err);
	progress->stages_file = openat(directory, STAGES_FILE,
				       O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				       0600);
	if (progress->stages_file < 0) {
		cannot_write(path, err);
		close(directory);
		return -1;
	}
	guest->variable = phrase(STAGE_VARIABLE "=%s", path);
	if (!child_fork(guest, argv, err) && !child_release(guest, err))
		status = follow(progress, kernel, guest);
	close(progress->stages_file);
	unlinkat(directory, STAGES_FILE, 0);
	close(directory);
	return status;
}
