// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/phrase.h"
#include "files/paths.h"

const char *own_path(void)
{
	static const char *path;

	if (!path)
		path = realpath("/proc/self/exe", NULL) ?:
							  program_invocation_name;
	return path;
}

const char *cache_path(void)
{
	static const struct {
		const char *variable, *below;
	} places[] = { { "MAPLESCOPE_CACHE", "" },
		       { "XDG_CACHE_HOME", "/maplescope" },
		       { "HOME", "/.cache/maplescope" } };
	const struct passwd *user;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *value = getenv(places[i].variable);

		if (value && *value)
			return phrase("%s%s", value, places[i].below);
	}
	user = getpwuid(getuid());
	return phrase("%s/.cache/maplescope",
		      user ? user->pw_dir : "/nonexistent");
}
