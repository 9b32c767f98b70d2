// SPDX-License-Identifier: GPL-2.0-only
#include "view/export/exports.h"

void output_export(FILE *out, const struct recording *rec)
{
	for_each_in(line, rec->output.lines.items, rec->output.lines.count)
		fprintf(out, "%s\n", *line);
}
