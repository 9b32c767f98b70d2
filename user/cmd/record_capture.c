// SPDX-License-Identifier: GPL-2.0-only
#include "base/phrase.h"
#include "base/text.h"
#include "cmd/record_capture.h"
#include "files/outfile.h"

struct capture_file {
	const char *path;
	struct outfile *out; /* until the commit */
	struct capture_request request;
};

struct capture_file *capture_file_open(struct record_options *options,
				       struct error *err)
{
	const struct target *target = &options->trace.target;
	struct outfile *out = outfile_open_private(options->capture, err);
	struct capture_file *file;

	if (!out)
		return NULL;
	file = xcalloc(1, sizeof(*file));
	*file = (struct capture_file){ .path = options->capture, .out = out };
	file->request = (struct capture_request){
		.out = outfile_stream(out),
		.limit = options->capture_limit,
		.command = target->kind == TARGET_COMMAND ?
				   text_command_line(options->command) :
				   target_describe(target),
	};
	options->trace.capture = &file->request;
	return file;
}

int capture_file_commit(struct capture_file *file, struct error *err)
{
	struct outfile *out = file->out;

	file->out = NULL;
	return outfile_commit(out, err);
}

void capture_file_close(struct capture_file *file)
{
	if (!file)
		return;
	if (file->out)
		outfile_discard(file->out);
	free((char *)file->request.command);
	free(file);
}

static const char *counted(uint64_t count, const char *noun)
{
	return phrase("%s %s%s", count_text(count), noun,
		      count == 1 ? "" : "s");
}

static const char *stores_text(uint64_t count)
{
	return phrase("%s store%s", count_text(count), count == 1 ? "" : "s");
}

static const char *size_text(uint64_t bytes)
{
	if (bytes < 1 << 20)
		return phrase("%.1f KiB", (double)bytes / (1 << 10));
	return phrase("%.1f MiB", (double)bytes / (1 << 20));
}

static void describe_left_out(const struct capture_summary *summary)
{
	if (summary->to_partly_seen_trees)
		notice("the capture leaves out at least %s to trees other than address spaces, which tracepoints see only in part",
		       stores_text(summary->to_partly_seen_trees));
	if (summary->to_earlier_trees)
		notice("the capture leaves out %s to trees, other than address spaces, whose beginning it did not see",
		       stores_text(summary->to_earlier_trees));
	if (summary->to_kernel_addresses)
		notice("the capture leaves out %s to trees that are indexed by kernel address",
		       stores_text(summary->to_kernel_addresses));
}

static void describe_limits(const struct capture_request *request)
{
	const struct capture_summary *summary = &request->summary;

	if (summary->is_full)
		notice("warning: the capture reached its limit of %s, and ends there; raise --capture-limit for the rest",
		       size_text(request->limit));
	if (summary->lost)
		notice("warning: the capture lost %s for lack of room, and marks where; write it to a faster disk, or leave a CPU free",
		       counted(summary->lost, "event"));
	if (summary->skipped)
		notice("warning: the kernel skipped the capture's probes for %s, of any task, and the capture marks about where; record again on a quieter machine",
		       counted(summary->skipped, "event"));
	if (summary->unseen)
		notice("warning: the capture lacks about %s for which no tracepoint fired, and marks about where; record with --timing breakpoint or --timing module, which see every store",
		       stores_text(summary->unseen));
	if (summary->approximate_trees)
		notice("the capture starts from the mappings of %s that it met in mid-life, so the shape is approximate",
		       counted(summary->approximate_trees, "address space"));
}

void capture_file_describe(const struct capture_file *file)
{
	const struct capture_summary *summary = &file->request.summary;
	uint64_t lost = summary->lost + summary->skipped + summary->unseen;
	char *path = text_command_line((char *[]){ (char *)file->path, NULL });

	describe_left_out(summary);
	describe_limits(&file->request);
	if (!summary->stores)
		notice("warning: the capture has no store; check that the target ran, and changed its mappings, during the recording");
	else
		notice("captured %s to %s in %s, with %s lost and the shape %s; try: maplescope replay %s --source latest",
		       stores_text(summary->stores),
		       counted(summary->trees, "tree"),
		       size_text(summary->bytes),
		       lost ? counted(lost, "event") : "nothing",
		       lost || summary->approximate_trees ? "approximate" :
							    "exact",
		       path);
	free(path);
}
