// SPDX-License-Identifier: GPL-2.0-only
#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/figures.h"
#include "analysis/resolution.h"
#include "ops/ops.h"
#include "view/screen/screen.h"
#include "view/text/histogram.h"
#include "view/text/profile.h"
#include "view/text/report.h"
#include "view/words.h"

#define MAX_BARS 24
#define FIRST_ROW 5
#define FIGURES_WIDTH 33

struct row {
	const struct series *series;
	uint64_t count, rank;
	struct hist hist;
};

static const char *const order_names[NR_ORDERS] = {
	[BY_RATE] = "rate",
	[BY_P50] = "p50",
	[BY_P99] = "p99",
	[BY_NAME] = "name",
};

int screen_open(struct error *err)
{
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin))
		return fail(
			err,
			"set TERM to a known type, or pipe the output for plain lines",
			"cannot draw on this terminal");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	return 0;
}

void screen_close(void)
{
	endwin();
}

static PRINTF_LIKE(3, 4) void put_line(int y, attr_t look, const char *fmt, ...)
{
	char line[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	if (y < 0 || y >= LINES)
		return;
	mvaddnstr(y, 0, line, COLS);
	mvchgat(y, 0, -1, look, 0, NULL);
}

static int by_rank(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	return COMPARE(b->rank, a->rank) ?:
					   strcmp(series_name(&a->series->key),
						  series_name(&b->series->key));
}

/* A row for each series that has ever had an event. The caller frees them. */
static struct row *make_rows(const struct screen *screen, size_t *count)
{
	static const struct series none;
	struct row *rows = xcalloc(screen->now->nr_series, sizeof(*rows)),
		   *row = rows;

	recording_for_each_series(screen->now, series) {
		const struct series *old =
			screen->before && !screen->since_start ?
				recording_find(screen->before, &series->key) :
				NULL;

		if (!series->count)
			continue;
		old = old ? old : &none;
		row->series = series;
		row->count = series->count - MIN(old->count, series->count);
		hist_since(&row->hist, &series->hist, &old->hist);
		if (screen->order == BY_RATE)
			row->rank = row->count;
		else if (screen->order != BY_NAME &&
			 can_rank_by_duration(screen->now, series,
					      row->hist.timed, row->count))
			row->rank = hist_percentile(
				&row->hist, screen->order == BY_P50 ? 50 : 99);
		row++;
	}
	*count = row - rows;
	SORT(rows, *count, by_rank);
	return rows;
}

static size_t selected_row(const struct screen *screen, const struct row *rows,
			   size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (series_key_equal(&rows[i].series->key, &screen->selected))
			return i;
	return 0;
}

static int name_width(void)
{
	return MAX(MIN(COLS - FIGURES_WIDTH, 50), 8);
}

static void draw_row(const struct screen *screen, int y, const struct row *rows,
		     size_t count, size_t index, bool selected)
{
	uint64_t ns = screen->now->duration_ns -
		      (screen->before && !screen->since_start ?
			       screen->before->duration_ns :
			       0);
	const struct row *row = &rows[index];
	bool starred = is_partly_timed(row->hist.timed, row->count);
	bool has_loss = coverage_group_has_loss(screen->now, &row->series->key);
	const char *shown = if_unresolved(
		phrase("%s%s", series_name(&row->series->key),
		       starred ? "*" : ""),
		median_is_unresolved(screen->now, row->series, &row->hist));
	double rate = (double)row->count * 1e9 / (double)MAX(ns, 1);
	uint64_t group = 0;

	/* A name that is too long loses its first words. */
	while ((int)strlen(shown) > name_width() && strchr(shown, ' '))
		shown = strchr(shown, ' ') + 1;
	for (size_t i = 0; i < count; i++)
		if (series_same_group(&rows[i].series->key, &row->series->key))
			group += rows[i].count;
	put_line(y, selected ? A_REVERSE : A_NORMAL, "%-*.*s %10s %6s %6s %6s",
		 name_width(), name_width(), shown,
		 at_least(short_count_text((uint64_t)(rate + 0.5), 8),
			  row->series->coverage == COVERAGE_PARTIAL),
		 rough_share_text(row->count, group, has_loss),
		 percentile_text(screen->now->clock, &row->hist, 50),
		 percentile_text(screen->now->clock, &row->hist, 99));
}

static void draw_histogram(const struct screen *screen, int y,
			   const struct row *row)
{
	const struct series *series = row->series;
	enum clock_kind clock = screen->now->clock;
	bool unresolved = median_is_unresolved(screen->now, series, &row->hist);
	struct bar bars[MAX_BARS];
	size_t count = histogram_bars(
		&row->hist, bars,
		MAX(MIN(LINES - y - 2 - unresolved, MAX_BARS), 2));
	uint64_t tallest = 1;

	put_line(y++, A_BOLD, "%s, by %s; probe cost %s%s", series->function,
		 series->source,
		 series->calibrated ?
			 duration_text(clock, (double)series->probe_ns) :
			 "unknown",
		 is_partly_timed(row->hist.timed, row->count) ?
			 "; *only some timed" :
			 "");
	if (unresolved)
		put_line(y++, A_NORMAL, "? the net p50 is within %s",
			 resolution_text(screen->now, series));
	if (!count)
		put_line(y, A_NORMAL, "%s",
			 row->count && series->limit ?
				 series->limit :
				 "nothing was timed in this interval");
	for (size_t i = 0; i < count; i++)
		tallest = MAX(tallest, bars[i].count);
	for (size_t i = 0; i < count && y < LINES - 1; i++, y++) {
		put_line(y, A_NORMAL, "%7s -%7s %9s |",
			 duration_text(clock, (double)bars[i].low),
			 duration_text(clock, (double)bars[i].high),
			 short_count_text(bars[i].count, 9));
		mvhline(y, 28, '#',
			(int)((double)bars[i].count / (double)tallest *
				      MAX(COLS - 29, 0) +
			      0.5));
	}
}

static const char *name_unobservable(const struct recording *rec)
{
	const char *names = "";

	recording_for_each_series(rec, series) {
		const struct op_total *total =
			operation_named(series->key.op)->total;

		if (series->coverage == COVERAGE_NONE && total)
			phrase_append_once(&names, "; ",
					   total->if_unobservable);
	}
	return names;
}

/* Over the same time as the rows. */
static const char *overhead_shown(const struct screen *screen)
{
	const struct recording *before = screen->before;
	struct recording span = *screen->now;

	if (before && !screen->since_start) {
		span.added.ns -= MIN(before->added.ns, span.added.ns);
		span.duration_ns -= before->duration_ns;
	}
	return overhead_text(&span);
}

static const char *profile_shown(const struct screen *screen)
{
	bool is_span = screen->before && !screen->since_start;
	struct profile span =
		profile_since(&screen->now->profile,
			      is_span ? &screen->before->profile : NULL);
	const char *line = profile_line(&span);

	profile_free(&span);
	return line;
}

static void draw_heading(const struct screen *screen)
{
	const struct recording *rec = screen->now;
	const char *hidden = name_unobservable(rec);
	uint64_t lost = 0;

	for (size_t i = 0; i < rec->nr_losses; i++)
		lost += rec->losses[i].count;
	put_line(0, A_BOLD, "%smaplescope  %s  %s clock%s  %.0fs  target %s",
		 screen->paused ? "PAUSED  " : "", rec->kernel.release,
		 clock_names[rec->clock],
		 rec->clocksource ? phrase(" (%s)", rec->clocksource) : "",
		 (double)rec->duration_ns / 1e9, rec->target);
	put_line(1, A_NORMAL, "%s, by %s; %s lost%s%s",
		 screen->since_start ? "since the start" : "last interval",
		 order_names[screen->order], short_count_text(lost, 9),
		 *hidden ? "; " : "", hidden);
	put_line(2, A_NORMAL, "overhead: %s", overhead_shown(screen));
	put_line(3, A_NORMAL, "tree: %s", profile_shown(screen));
	put_line(4, A_BOLD | A_UNDERLINE, "%-*s %10s %6s %6s %6s", name_width(),
		 "raw durations", "per second", "share", "p50", "p99");
}

void screen_draw(struct screen *screen)
{
	size_t count, room = MAX((LINES - FIRST_ROW - 1) / 2, 1);
	struct row *rows = make_rows(screen, &count);
	size_t selected = selected_row(screen, rows, count),
	       first = selected >= room ? selected - room + 1 : 0;
	int y = FIRST_ROW;

	erase();
	draw_heading(screen);
	for (size_t i = first; i < count && i < first + room; i++)
		draw_row(screen, y++, rows, count, i, i == selected);
	if (count > first + room)
		put_line(y, A_DIM, "%zu more below", count - first - room);
	if (count)
		draw_histogram(screen, y + 1, &rows[selected]);
	else
		put_line(y, A_NORMAL, "no events yet");
	mvhline(LINES - 1, 0, ' ', COLS);
	put_line(
		LINES - 1, A_REVERSE, "%s",
		*screen->message ?
			screen->message :
			"q quit  arrows select  s sort  p pause  t totals  w save");
	refresh();
	free(rows);
}

static void move_selection(struct screen *screen, int step)
{
	size_t count;
	struct row *rows = make_rows(screen, &count);
	size_t wanted = selected_row(screen, rows, count) + step;

	if (wanted < count)
		screen->selected = rows[wanted].series->key;
	free(rows);
}

enum screen_request screen_wait(struct screen *screen, uint64_t ns)
{
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
	int key = getch();

	if (key == ERR) {
		poll(&input, 1, (int)MIN(ns / 1000000 + 1, 1000));
		key = getch();
	}
	if (key != ERR)
		*screen->message = '\0';
	if (key == 'q' || input.revents & (POLLHUP | POLLERR | POLLNVAL))
		return SCREEN_QUIT;
	if (key == KEY_UP || key == 'k')
		move_selection(screen, -1);
	else if (key == KEY_DOWN || key == 'j')
		move_selection(screen, 1);
	else if (key == 's')
		screen->order = (screen->order + 1) % NR_ORDERS;
	else if (key == 'p' || key == ' ')
		screen->paused = !screen->paused;
	else if (key == 't')
		screen->since_start = !screen->since_start;
	return key == 'w' ? SCREEN_SAVE : SCREEN_GO_ON;
}
