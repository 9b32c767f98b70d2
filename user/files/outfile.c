// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/folder.h"
#include "files/invoker.h"
#include "files/outfile.h"

struct outfile {
	FILE *stream;
	char *path, *name;
	/* Held open, so that nothing can redirect the path; -1 for a device or a pipe. */
	int folder;
	char temporary[40];
	bool named; /* the temporary exists */
	bool is_private;
};

/* It gets a name only just before the rename, so SIGKILL seldom leaves it behind. */
static int open_temporary(struct outfile *file)
{
	unsigned long long unique = now_ns();
	mode_t mode = file->is_private ? 0600 : 0666;
	int fd = -1;

	(void)!getrandom(&unique, sizeof(unique), GRND_INSECURE);
	snprintf(file->temporary, sizeof(file->temporary), ".maplescope-%llx",
		 unique);
	/* Naming it later takes /proc, and not every file system has O_TMPFILE. */
	if (!access("/proc/self/fd", F_OK))
		fd = openat(file->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC,
			    mode);
	if (fd >= 0)
		return fd;
	fd = openat(file->folder, file->temporary,
		    O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
	file->named = fd >= 0;
	return fd;
}

/* Only root can plant a link in /dev or /proc, such as /dev/stdout. */
static bool is_system_link(const struct outfile *file)
{
	struct stat folder, dev;

	if (is_on_procfs(file->folder))
		return true;
	return !fstat(file->folder, &folder) && !stat("/dev", &dev) &&
	       folder.st_dev == dev.st_dev && folder.st_ino == dev.st_ino;
}

static int open_in_place(struct outfile *file, bool follow)
{
	int fd = openat(file->folder, file->name,
			O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY |
				(follow ? 0 : O_NOFOLLOW));

	if (fd >= 0) {
		close(file->folder);
		file->folder = -1;
	}
	return fd;
}

/* A file keeps its owner, unless it is private, or sudo's user could have replaced it anyway. */
static void set_owner(const struct outfile *file, int fd,
		      const struct stat *old)
{
	struct stat folder;

	if (!old->st_mode || file->is_private ||
	    (invoker() && !fstat(file->folder, &folder) &&
	     folder.st_uid == invoker()->uid))
		invoker_give(fd);
	else
		(void)!fchown(fd, old->st_uid, old->st_gid);
}

static int open_stream(struct outfile *file, struct error *err)
{
	struct stat old = {};
	int fd;

	if (fstatat(file->folder, file->name, &old, AT_SYMLINK_NOFOLLOW) &&
	    errno != ENOENT)
		return cannot_write(file->path, err);
	if (S_ISLNK(old.st_mode) && !is_system_link(file))
		return refuse_link(file->path, err);
	if (S_ISFIFO(old.st_mode) && !is_trusted(old.st_uid))
		return fail(err, "choose another name",
			    "%s is another user's named pipe", file->path);
	if (S_ISREG(old.st_mode) &&
	    faccessat(file->folder, file->name, W_OK, AT_EACCESS))
		return cannot_write(file->path, err);
	if (old.st_mode && !S_ISREG(old.st_mode))
		fd = open_in_place(file, S_ISLNK(old.st_mode));
	else
		fd = open_temporary(file);
	if (fd < 0)
		return cannot_write(file->path, err);
	if (S_ISREG(old.st_mode) && !file->is_private)
		fchmod(fd, old.st_mode & 0777);
	if (file->folder >= 0)
		set_owner(file, fd, &old);
	file->stream = must(fdopen(fd, "w"));
	return 0;
}

static struct outfile *open_file(const char *path, bool is_private,
				 struct error *err)
{
	struct outfile *file = xcalloc(1, sizeof(*file));

	file->folder = -1;
	file->is_private = is_private;
	if (!path || !strcmp(path, "-")) {
		file->stream = stdout;
		return file;
	}
	file->path = xstrdup(path);
	file->name = strrchr(path, '/') ? strrchr(file->path, '/') + 1 :
					  file->path;
	errno = *path ? EISDIR : ENOENT;
	if (*file->name)
		file->folder = folder_open(dirname(strdupa(path)));
	if (file->folder < 0 ? cannot_write(file->path, err) :
			       open_stream(file, err)) {
		outfile_discard(file);
		return NULL;
	}
	return file;
}

struct outfile *outfile_open(const char *path, struct error *err)
{
	return open_file(path, false, err);
}

struct outfile *outfile_open_private(const char *path, struct error *err)
{
	return open_file(path, true, err);
}

FILE *outfile_stream(struct outfile *file)
{
	return file->stream;
}

static int put_in_place(struct outfile *file)
{
	int fd = fileno(file->stream);
	char self[32];

	if (fflush(file->stream) || ferror(file->stream))
		return -1;
	if (file->folder < 0)
		return 0;
	snprintf(self, sizeof(self), "/proc/self/fd/%d", fd);
	if (fsync(fd) ||
	    (!file->named && linkat(AT_FDCWD, self, file->folder,
				    file->temporary, AT_SYMLINK_FOLLOW)))
		return -1;
	file->named = true;
	if (renameat(file->folder, file->temporary, file->folder, file->name))
		return -1;
	file->named = false;
	return 0;
}

int outfile_commit(struct outfile *file, struct error *err)
{
	/* main() checks standard output. */
	int result = file->path && put_in_place(file) ?
			     cannot_write(file->path, err) :
			     0;

	outfile_discard(file);
	return result;
}

void outfile_discard(struct outfile *file)
{
	if (file->stream && file->path)
		fclose(file->stream);
	if (file->named)
		unlinkat(file->folder, file->temporary, 0);
	if (file->folder >= 0)
		close(file->folder);
	free(file->path);
	free(file);
}

bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool is_same_destination(const char *a, const char *b)
{
	return is_same_file(a, b) ||
	       (is_same_file(dirname(strdupa(a)), dirname(strdupa(b))) &&
		!strcmp(basename(strdupa(a)), basename(strdupa(b))));
}

bool is_standard_output(const char *path)
{
	return !strcmp(path, "-") || (is_same_file(path, "/proc/self/fd/1") &&
				      !is_same_file(path, "/dev/null"));
}

bool stdout_reader_left(void)
{
	struct pollfd out = { STDOUT_FILENO, 0, 0 };

	return ferror(stdout) && poll(&out, 1, 0) > 0 &&
	       out.revents & (POLLERR | POLLHUP);
}

int outfile_check(const char *path, struct error *err)
{
	struct outfile *file = outfile_open(path, err);

	if (file)
		outfile_discard(file);
	return file ? 0 : -1;
}
