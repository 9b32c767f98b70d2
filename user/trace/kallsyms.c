// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace/kallsyms.h"

#define KALLSYMS "/proc/kallsyms"
#define TRACEPOINTS_REMAIN "--timing tracepoint does not need it"

/* What follows @name in a line's symbol, or NULL if it is another symbol. */
static const char *suffix_of(char *line, const char *name)
{
	char *symbol = strrchr(line, ' ');
	size_t length = strlen(name);

	/* A tab sets off the name of a module. */
	if (!symbol || strncmp(++symbol, name, length) != 0 ||
	    strchr(symbol, '\t'))
		return NULL;
	symbol[strcspn(symbol, "\n")] = '\0';
	return !symbol[length] || symbol[length] == '.' ? symbol + length :
							  NULL;
}

int kallsyms_function(const char *name, uint64_t *address, struct error *err)
{
	FILE *file = fopen(KALLSYMS, "re");
	char line[1024], clone[64] = "";
	bool found = false;

	if (!file)
		return fail(err,
			    "mount /proc, on a kernel with CONFIG_KALLSYMS",
			    "cannot read " KALLSYMS " (%s)", strerror(errno));
	while (fgets(line, sizeof(line), file)) {
		const char *suffix = suffix_of(line, name);

		if (suffix && !*suffix) {
			if (address)
				*address = strtoull(line, NULL, 16);
			found = true;
		} else if (suffix && strncmp(suffix, ".cold", 5) != 0) {
			snprintf(clone, sizeof(clone), "%s", suffix);
		}
	}
	fclose(file);

	if (*clone)
		return fail(err, TRACEPOINTS_REMAIN,
			    "the compiler has turned %s into %s%s", name, name,
			    clone);
	if (!found)
		return fail(err, TRACEPOINTS_REMAIN,
			    "%s is not in " KALLSYMS
			    ": inlined, or the list is masked",
			    name);
	if (address && !*address)
		return fail(
			err,
			"run with CAP_SYSLOG, and with the sysctl kernel.kptr_restrict at 0 or 1",
			KALLSYMS " hides its addresses");
	return 0;
}
