// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "capture/iova_line.h"
#include "capture/line.h"
#include "capture/reader.h"
#include "capture/words.h"
#include "files/infile.h"

#define BOM "\xef\xbb\xbf"
#define GIVE_A_CAPTURE \
	"give a file that 'maplescope record --capture' wrote, or start yours with that line"
#define ADD_AN_END \
	"copy it again; or if you cut it, keep whole lines and add the line 'end'"

struct reading {
	struct infile *file;
	struct error *err;
	bool is_damaged; /* it does not decompress, and @err says so */
	struct capture_heading *heading;
	const struct capture_visitors *visitors;
	uint32_t line, end_line;
	bool has_begun;
};

static ssize_t read_content(void *cookie, char *buffer, size_t size)
{
	struct reading *reading = cookie;
	ssize_t got = infile_read(reading->file, buffer, size, reading->err);

	reading->is_damaged |= got < 0;
	return got;
}

static int read_first_line(const char *keyword, char *rest, struct error *err)
{
	const char *second = capture_next_word(&rest);
	uint64_t version = 0;

	if (*keyword == '{')
		return fail(
			err,
			"give the file of --capture; 'report' and 'compare' read that of -o",
			"this looks like a recording, not a capture");
	if (strcasecmp(phrase("%s %s", keyword, second ?: ""), CAPTURE_MAGIC) !=
	    0)
		return fail(err, GIVE_A_CAPTURE,
			    "it does not start with '" CAPTURE_MAGIC " %d'",
			    CAPTURE_VERSION);
	if (capture_parse_number(&rest, "the version", 1, UINT64_MAX, &version,
				 err))
		return -1;
	if (version > CAPTURE_VERSION)
		return fail(err, "use a newer maplescope",
			    "it has format version %" PRIu64
			    ", and this maplescope reads up to %d",
			    version, CAPTURE_VERSION);
	return capture_expect_no_more(&rest, err);
}

static char **origin_member(struct capture_origin *origin, const char *keyword)
{
	if (!strcasecmp(keyword, "kernel"))
		return &origin->kernel;
	if (!strcasecmp(keyword, "source"))
		return &origin->source;
	return strcasecmp(keyword, "command") ? NULL : &origin->command;
}

static void read_origin(char **member, char *text)
{
	size_t length;

	text += strspn(text, " \t");
	length = strlen(text);
	while (length && strchr(" \t\r\n", text[length - 1]))
		text[--length] = '\0';
	text_replace(member, length ? text : NULL);
}

static int read_end(struct reading *reading, char *rest)
{
	const char *word = capture_next_word(&rest);

	reading->end_line = reading->line;
	if (word && strcasecmp(word, "full") != 0)
		return fail(reading->err, "write 'end' alone",
			    "there is no ending '%.40s'", word);
	reading->heading->ending = word ? CAPTURE_FULL : CAPTURE_WHOLE;
	return capture_expect_no_more(&rest, reading->err);
}

static int read_event(struct reading *reading, const char *keyword, char *rest)
{
	const struct capture_visitors *visitors = reading->visitors;
	int iova_kind = iova_event_kind_named(keyword);
	struct error *err = reading->err;
	struct capture_event store;
	struct iova_event call;

	if (iova_kind >= 0 ? iova_event_parse(iova_kind, rest, &call, err) :
			     capture_parse_event(keyword, rest, &store, err))
		return -1;
	if (iova_kind >= 0 && visitors->call)
		return visitors->call(visitors->call_context, &call,
				      reading->line, err);
	if (iova_kind < 0 && visitors->store)
		return visitors->store(visitors->store_context, &store,
				       reading->line, err);
	return 0;
}

static int read_words(struct reading *reading, char *rest)
{
	const char *keyword = capture_next_word(&rest);
	struct error *err = reading->err;
	char **member;

	if (!keyword)
		return 0;
	if (!reading->has_begun) {
		reading->has_begun = true;
		return read_first_line(keyword, rest, err);
	}
	if (reading->end_line)
		return fail(
			err,
			"remove that 'end' or what follows it; give several captures as several files",
			"there is more after the 'end' of line %" PRIu32,
			reading->end_line);
	if (!strcasecmp(keyword, "end"))
		return read_end(reading, rest);
	member = origin_member(&reading->heading->origin, keyword);
	if (member) {
		read_origin(member, rest);
		return 0;
	}
	return read_event(reading, keyword, rest);
}

static int read_line(struct reading *reading, char *text, size_t length)
{
	bool is_whole = text[length - 1] == '\n';
	const char *carriage_return = strchr(text, '\r');

	if (reading->line == UINT32_MAX)
		return fail(reading->err, "cut it down",
			    "it has too many lines");
	if (strlen(text) != length)
		return fail(
			reading->err,
			"save it as UTF-8 text, plain or compressed with gzip, xz or zstd",
			"it has a NUL byte, as UTF-16 and binary files do");
	if (carriage_return &&
	    carriage_return[strspn(carriage_return, " \t\r\n")])
		return fail(reading->err, "save it with Unix line endings",
			    "it has a carriage return with no line feed");
	if (reading->line == 1 && !strncmp(text, BOM, strlen(BOM)))
		text += strlen(BOM);
	if (!read_words(reading, text))
		return 0;
	if (is_whole || reading->line == 1 || reading->end_line)
		return -1;
	return fail(reading->err, ADD_AN_END,
		    "it is cut short within this line");
}

static int add_place(const char *name, uint32_t line, struct error *err)
{
	struct error inner = *err;

	return fail(err, inner.remedy, "%s, line %" PRIu32 ": %s", name, line,
		    inner.cause);
}

static int read_lines(struct reading *reading, const char *name)
{
	FILE *in = must(fopencookie(
		reading, "r", (cookie_io_functions_t){ .read = read_content }));
	char *text = NULL;
	size_t room = 0;
	ssize_t length;
	int status = 0;

	while (!status && (length = getline(&text, &room, in)) > 0 &&
	       !reading->is_damaged) {
		reading->line++;
		status = read_line(reading, text, (size_t)length);
	}
	free(text);
	fclose(in);
	if (!status && !reading->is_damaged && !reading->has_begun)
		return fail(
			reading->err,
			"give a file that 'maplescope record --capture' wrote",
			"%s is empty", name);
	if (!status && !reading->is_damaged && !reading->end_line)
		status = fail(reading->err, ADD_AN_END,
			      "it is cut short, as no 'end' follows");
	if (reading->is_damaged && !reading->line)
		return -1;
	return status || reading->is_damaged ?
		       add_place(name, reading->line, reading->err) :
		       0;
}

static int open_file(const char *path, struct error *err)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
				     dup(STDIN_FILENO);
	struct stat file;

	if (fd < 0)
		return fail(
			err,
			errno == EACCES ?
				"a capture is private to its owner, who can change its mode" :
				"check its name",
			"cannot read %s (%s)", path, strerror(errno));
	if (fstat(fd, &file) || !S_ISDIR(file.st_mode))
		return fd;
	close(fd);
	return fail(err, "name the captures in it", "%s is a folder", path);
}

int capture_read(const char *path, struct capture_heading *heading,
		 const struct capture_visitors *visitors, struct error *err)
{
	const char *name = strcmp(path, "-") ? path : "standard input";
	struct reading reading = { .err = err,
				   .heading = heading,
				   .visitors = visitors };
	int fd = open_file(path, err), status = -1;

	*heading = (struct capture_heading){};
	if (fd < 0)
		return -1;
	reading.file = infile_open(fd, name, err);
	if (reading.file) {
		status = read_lines(&reading, name);
		infile_close(reading.file);
	}
	close(fd);
	return status;
}

void capture_heading_free(struct capture_heading *heading)
{
	free(heading->origin.kernel);
	free(heading->origin.source);
	free(heading->origin.command);
}
