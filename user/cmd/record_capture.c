// SPDX-License-Identifier: GPL-2.0-only
#include "base/phrase.h"
#include "base/text.h"
#include "cmd/record_capture.h"
#include "files/outfile.h"
#include "ops/ops.h"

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

static const char *stores_text(uint64_t count)
{
	return counted_text(count, replayed_operation->name);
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
		       counted_text(summary->lost, "event"));
	if (summary->skipped)
		notice("warning: the kernel skipped the capture's probes for %s, of any task, and the capture marks about where; record again on a quieter machine",
		       counted_text(summary->skipped, "event"));
	if (summary->unseen)
		notice("warning: the capture lacks about %s for which no tracepoint fired, and marks about where; record with --timing breakpoint or --timing module, which see every store",
		       stores_text(summary->unseen));
	if (summary->approximate_trees)
		notice("the capture starts from the mappings of %s that it met in mid-life, so the shape is approximate",
		       counted_text(summary->approximate_trees,
				    "address space"));
}

static void describe_calls(const struct capture_request *request,
			   const char *path)
{
	const struct call_summary *calls = &request->summary.calls;

	if (calls->is_full)
		notice("warning: the capture had no room for all the IOVA calls; raise --capture-limit, which is %s, for the rest",
		       size_text(request->limit));
	if (calls->lost)
		notice("warning: the capture lost at least %s, so a replay's domains may differ from the kernel's; record on a quieter machine, or leave a CPU free",
		       counted_text(calls->lost, "IOVA call"));
	if (calls->partial_domains)
		notice("warning: the capture could not list what %s held before it began, so a replay's searches may be shorter than the kernel's; start it before the device's driver is bound",
		       counted_text(calls->partial_domains, "domain"));
	if (calls->count)
		notice("captured %s on %s, which held %s before, with %s lost; try: maplescope replay %s --source latest%s",
		       counted_text(calls->count, "IOVA call"),
		       counted_text(calls->domains, "domain"),
		       counted_text(calls->held_ranges, "range"),
		       calls->lost ? "some" : "nothing", path,
		       request->summary.stores ? " --only calls" : "");
	else if (!request->wants_stores)
		notice("warning: the capture has no IOVA call; check that a device behind a translating IOMMU was busy during the recording");
}

void capture_file_describe(const struct capture_file *file)
{
	const struct capture_summary *summary = &file->request.summary;
	uint64_t lost = summary->lost + summary->skipped + summary->unseen;
	char *path = text_command_line((char *[]){ (char *)file->path, NULL });

	/* Or, where both streams go to one file, these would land inside the report. */
	fflush(stdout);
	describe_left_out(summary);
	describe_limits(&file->request);
	describe_calls(&file->request, path);
	if (!summary->stores && file->request.wants_stores &&
	    !summary->calls.count)
		notice("warning: the capture has no store; check that the target ran, and changed its mappings, during the recording");
	else if (summary->stores)
		notice("captured %s to %s in %s, with %s lost and the shape %s; try: maplescope replay %s --source latest",
		       stores_text(summary->stores),
		       counted_text(summary->trees, "tree"),
		       size_text(summary->bytes),
		       lost ? counted_text(lost, "event") : "nothing",
		       lost || summary->approximate_trees ? "approximate" :
							    "exact",
		       path);
	free(path);
}
