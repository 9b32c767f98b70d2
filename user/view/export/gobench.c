// SPDX-License-Identifier: GPL-2.0-only
/* Go's benchmark format, for benchstat. Each recording is one run. */

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "view/export/exports.h"
#include "view/words.h"

/*
 * benchstat compares only results whose configuration is equal. So what differs
 * between comparable runs is stated, and then withdrawn by an empty value.
 */
static void print_configuration(FILE *out, const struct recording *rec)
{
	fprintf(out,
		"goos: linux\ncpu: %s\nkernel: %s\nclock: %s\ntarget: %s\n",
		rec->machine.cpu, rec->kernel.release, clock_names[rec->clock],
		rec->target);
	if (rec->command)
		fprintf(out, "command: %s\n", rec->command);
	fputs("kernel: \n", out);
	if (!strncmp(rec->target, "pid ", strlen("pid ")))
		fputs("target: \n", out);
}

/* alloc_iova becomes BenchmarkAllocIova. */
static void print_benchmark_name(FILE *out, const char *op)
{
	fputs("Benchmark", out);
	for (const char *at = op; *at; at++)
		if (*at != '_')
			fputc(at == op || at[-1] == '_' ? toupper(*at) : *at,
			      out);
}

void gobench_export(FILE *out, const struct recording *rec)
{
	const char *unit = clock_unit(rec->clock);

	print_configuration(out, rec);
	recording_for_each_series(rec, series) {
		const struct hist *hist = &series->hist;

		if (!series->count)
			continue;
		print_benchmark_name(out, series->key.op);
		fprintf(out, "/engine=%s/tree=%s/path=%s %" PRIu64,
			series->key.engine, series->key.tree, series->key.path,
			hist->timed ? hist->timed : series->count);
		if (hist->timed)
			fprintf(out,
				" %.3f %s/op %" PRIu64 " p50-%s %" PRIu64
				" p99-%s",
				hist_mean(hist), unit,
				hist_percentile(hist, 50), unit,
				hist_percentile(hist, 99), unit);
		fprintf(out, " %" PRIu64 " events\n", series->count);
	}
}
