// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/base.h"
#include "files/paths.h"

char *own_path(void)
{
	char *path = realpath("/proc/self/exe", NULL);

	return path ? path : xstrdup(program_invocation_name);
}

char *cache_path(void)
{
	static const char *const places[][2] = {
		{ "MAPLESCOPE_CACHE", "" },
		{ "XDG_CACHE_HOME", "/maplescope" },
		{ "HOME", "/.cache/maplescope" }
	};
	const struct passwd *user;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *value = getenv(places[i][0]);

		if (value && *value)
			return xasprintf("%s%s", value, places[i][1]);
	}
	user = getpwuid(getuid());
	return xasprintf("%s/.cache/maplescope",
			 user ? user->pw_dir : "/nonexistent");
}
