// SPDX-License-Identifier: GPL-2.0-only
/* print_maps: prints its own /proc/self/maps. */

#include <err.h>
#include <stdio.h>

int main(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");

	if (!maps)
		err(1, "/proc/self/maps");
	for (int each; (each = getc(maps)) != EOF;)
		putchar(each);
	return fclose(maps);
}
