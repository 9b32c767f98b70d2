// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "trace/symbols/kallsyms.h"

int kallsyms_scan(bool (*visit)(void *context, const struct symbol *symbol),
		  void *context, struct error *err)
{
	FILE *file = fopen(KALLSYMS, "re");
	struct symbol symbol;
	char line[1024];

	if (!file)
		return fail(err,
			    "mount /proc, on a kernel with CONFIG_KALLSYMS",
			    "cannot read " KALLSYMS " (%s)", strerror(errno));
	while (fgets(line, sizeof(line), file) &&
	       (!kallsyms_parse(line, &symbol) || visit(context, &symbol)))
		;
	fclose(file);
	return 0;
}
