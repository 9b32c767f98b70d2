// SPDX-License-Identifier: GPL-2.0-only
/* Whatever is accepted must also survive every view, a merge, and being saved. */
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/gate.h"
#include "base/text.h"
#include "model/merge.h"
#include "model/recording_file.h"
#include "tests/fuzz/fuzz.h"
#include "view/export/exports.h"
#include "view/text/comparison.h"
#include "view/text/report.h"

static struct recording *load(const void *data, size_t size)
{
	int fd = memfd_create("recording", 0);
	char *path = xasprintf("/proc/self/fd/%d", fd);
	ssize_t written = write(fd, data, size);
	struct recording *rec;
	struct error err;

	assert(written == (ssize_t)size);
	rec = recording_load(path, &err);
	assert(rec || (*err.cause && *err.remedy));
	free(path);
	close(fd);
	return rec;
}

static struct recording *save_and_load(const struct recording *rec)
{
	struct recording *copy;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	recording_write(out, rec);
	fclose(out);
	copy = load(text, size);
	free(text);
	assert(copy);
	return copy;
}

static void show(const struct recording *rec)
{
	static void (*const views[])(FILE *, const struct recording *) = {
		csv_export,	      profile_export, prometheus_export,
		hgrm_export,	      gobench_export, folded_export,
		folded_counts_export, trace_export,   html_export,
		svg_export,	      output_export,
	};

	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		views[i](stdout, rec);
	report_print(stdout, MARKUP_TEXT, VERBOSITY_BRIEF, rec);
	report_print(stdout, MARKUP_MARKDOWN, VERBOSITY_FULL, rec);
}

static void print_as_text(struct comparison *cmp, enum verbosity verbosity)
{
	struct comparison *const twice[] = { cmp, cmp };

	comparisons_print(stdout, MARKUP_MAIL, verbosity, twice, 1);
	/* Only a brief text lays several out differently. */
	comparisons_print(stdout, MARKUP_MARKDOWN, verbosity, twice,
			  verbosity == VERBOSITY_BRIEF ? 2 : 1);
}

static void compare(const struct recording *base, const struct recording *new)
{
	struct comparison *cmp = comparison_create();
	bool picked = true;

	for (int run = 0; run < 3; run++) {
		picked &= comparison_add(cmp, BASE, base);
		picked &= comparison_add(cmp, NEW, new);
	}
	if (picked) {
		comparison_judge(cmp);
		gate_mark(cmp, 5);
		print_as_text(cmp, VERBOSITY_BRIEF);
		print_as_text(cmp, VERBOSITY_FULL);
		comparisons_csv(stdout, &cmp, 1);
		comparisons_html(stdout, &cmp, 1);
	}
	comparison_destroy(cmp);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct recording *rec = load(data, size), *sum, *copy;
	struct error err;

	if (!rec)
		return 0;
	show(rec);
	sum = save_and_load(rec);
	copy = save_and_load(rec);
	if (!recording_merge(sum, copy, "copy", &err) &&
	    !recording_check(sum, &err)) {
		recording_finish_sum(sum);
		recording_destroy(save_and_load(sum));
		compare(rec, sum);
	}
	recording_destroy(copy);
	recording_destroy(sum);
	recording_destroy(rec);
	phrases_free();
	return 0;
}
