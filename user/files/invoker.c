// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/parse.h"
#include "files/invoker.h"

static bool read_id(const char *variable, uint64_t least, uint64_t *id)
{
	const char *text = getenv(variable);
	struct error err;

	return text &&
	       !parse_number(variable, text, least, UINT32_MAX - 1, id, &err);
}

const struct invoker *invoker(void)
{
	static struct invoker user;
	uint64_t uid, gid;

	if (geteuid() || !read_id("SUDO_UID", 1, &uid) ||
	    !read_id("SUDO_GID", 0, &gid))
		return NULL;
	user = (struct invoker){ uid, gid };
	return &user;
}

bool is_trusted(uid_t owner)
{
	return !owner || owner == geteuid() ||
	       (invoker() && owner == invoker()->uid);
}

void invoker_give(int fd)
{
	const struct invoker *user = invoker();

	if (user)
		(void)!fchownat(fd, "", user->uid, user->gid, AT_EMPTY_PATH);
}

int invoker_become(void)
{
	const struct invoker *user = invoker();
	const struct passwd *entry = getpwuid(user->uid);

	if (entry) {
		setenv("HOME", entry->pw_dir, 1);
		setenv("USER", entry->pw_name, 1);
		setenv("LOGNAME", entry->pw_name, 1);
	}
	if (entry ? initgroups(entry->pw_name, user->gid) : setgroups(0, NULL))
		return -1;
	return setgid(user->gid) || setuid(user->uid) ? -1 : 0;
}
