// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "trace/symbols/kallsyms_line.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *line = must(strndup((const char *)data, size));
	struct symbol symbol;

	if (kallsyms_parse(line, &symbol)) {
		const char *suffix =
			symbol_suffix(symbol.name, "mas_wr_store_entry");

		assert(*symbol.name && !strpbrk(symbol.name, "\t\n"));
		assert(!symbol.module || !strpbrk(symbol.module, "]\n"));
		assert(!suffix || !*suffix || *suffix == '.');
	}
	free(line);
	return 0;
}
