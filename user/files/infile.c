// SPDX-License-Identifier: GPL-2.0-only
#include <archive.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/phrase.h"
#include "files/infile.h"

#define BLOCK_BYTES 65536

struct infile {
	struct archive *archive;
	const char *name;
	bool empty;
};

static int cannot_read(const struct infile *file, struct error *err)
{
	const char *reason = archive_error_string(file->archive);

	return fail(err, "copy it again", "%s is cut short or damaged (%s)",
		    file->name, reason ? reason : "it does not decompress");
}

struct infile *infile_open(int fd, const char *name, struct error *err)
{
	struct infile *file = xcalloc(1, sizeof(*file));
	struct archive_entry *entry;
	int status;

	file->name = name;
	file->archive = must(archive_read_new());
	/* Not archive_read_support_filter_all(), which may run other programs. */
	archive_read_support_filter_gzip(file->archive);
	archive_read_support_filter_xz(file->archive);
	archive_read_support_filter_zstd(file->archive);
	archive_read_support_format_empty(file->archive);
	archive_read_support_format_raw(file->archive);
	status = archive_read_open_fd(file->archive, fd, BLOCK_BYTES);
	if (status == ARCHIVE_OK)
		status = archive_read_next_header(file->archive, &entry);
	file->empty = status == ARCHIVE_EOF;
	if (status == ARCHIVE_OK || file->empty)
		return file;
	cannot_read(file, err);
	infile_close(file);
	return NULL;
}

void infile_close(struct infile *file)
{
	archive_read_free(file->archive);
	free(file);
}

ssize_t infile_read(struct infile *file, void *buffer, size_t size,
		    struct error *err)
{
	ssize_t got = file->empty ?
			      0 :
			      archive_read_data(file->archive, buffer, size);

	return got < 0 ? cannot_read(file, err) : got;
}

const char *read_text_and_close(int fd)
{
	FILE *file = must(fdopen(fd, "r"));
	const char *text = "";
	char *buffer = NULL;
	size_t size = 0;

	if (getdelim(&buffer, &size, '\0', file) > 0)
		text = phrase("%s", buffer);
	free(buffer);
	fclose(file);
	return text;
}

const char *read_text(const char *path)
{
	/* Without O_NONBLOCK, a named pipe in its place would hang us. */
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? NULL : read_text_and_close(fd);
}
