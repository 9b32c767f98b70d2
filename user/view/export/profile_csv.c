// SPDX-License-Identifier: GPL-2.0-only
/* The profile, with a row for each activity and function. */
#include <inttypes.h>
#include <math.h>

#include "analysis/shares.h"
#include "view/export/exports.h"

static void print_share(FILE *out, bool is_part, struct sampled part,
			struct sampled whole)
{
	struct share share = share_of(part, whole);

	if (is_part && !isnan(share.percent))
		fprintf(out, ",%.3f,%.3f,%.3f", share.percent, share.low,
			share.high);
	else
		fputs(",,,", out);
}

void profile_export(FILE *out, const struct recording *rec)
{
	struct profile summary = profile_summary(&rec->profile, BY_FUNCTION);
	struct profile_totals totals = profile_totals(&rec->profile);

	fputs("activity,function,samples,cpu_ns,share_pct,low_pct,high_pct,"
	      "kernel_share_pct,kernel_low_pct,kernel_high_pct,realm,event,clock\r\n",
	      out);
	for_each_profile_row(&summary, row) {
		enum realm realm = row->key.realm;

		fprintf(out, "%s,%s,%" PRIu64 ",%" PRIu64, row->key.activity,
			row->key.function, row->sampled.samples,
			row->sampled.cpu_ns);
		print_share(out, realm != REALM_PROBE, row->sampled,
			    totals.cpu);
		print_share(out, realm == REALM_TREE || realm == REALM_KERNEL,
			    row->sampled, totals.kernel);
		csv_text(out, realm_names[realm]);
		csv_text(out, rec->profile.event);
		csv_text(out, clock_names[rec->clock]);
		fputs("\r\n", out);
	}
	profile_free(&summary);
}
