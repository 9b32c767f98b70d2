// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "files/infile.h"
#include "model/json.h"
#include "model/json_numbers.h"
#include "model/series.h"

#define MAX_BYTES (256L << 20)
#define MAX_DEPTH 12
/* A number cannot be broken, so it must fit on a line. */
#define MAX_NUMBER_LENGTH 400
/* An integer of this many digits always fits in a json_int_t. */
#define SAFE_DIGITS 18
#define PARSER_FLAGS (JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL)
#define BOM "\xef\xbb\xbf"
#define GIVE_A_RECORDING "give a file that 'maplescope record -o' wrote"

/* What has been seen of JSON text so far, without parsing it. */
struct scan {
	struct json_position position;
	size_t size;
	size_t number_length; /* from its first digit, while within a number */
	bool may_need_wrappers; /* see json_numbers.h */
};

/* A file is read twice: for the limits, in constant memory, and then to parse it. */
struct input {
	const char *path;
	struct infile *content;
	FILE *copy; /* of a pipe, for the second reading; or NULL */
	bool has_bom;
	struct scan scan;
};

void json_position_advance(struct json_position *position, char byte)
{
	if (position->escaped)
		position->escaped = false;
	else if (byte == '"')
		position->in_string = !position->in_string;
	else if (position->in_string)
		position->escaped = byte == '\\';
	else if (byte == ']' || byte == '}')
		position->depth--;
	else if (byte == '[' || byte == '{')
		position->depth++;
}

static int too_large(const char *path, struct error *err)
{
	return fail(err, GIVE_A_RECORDING,
		    "%s is over the size limit of 256 MiB", path);
}

static void scan_number(struct scan *scan, char byte)
{
	if (byte >= '0' && byte <= '9') {
		scan->may_need_wrappers |= ++scan->number_length > SAFE_DIGITS;
	} else if (scan->number_length &&
		   (byte == '.' || byte == 'e' || byte == 'E')) {
		scan->may_need_wrappers = true;
		scan->number_length++;
	} else if (byte != '+' && byte != '-') {
		scan->number_length = 0;
	}
}

/* Scans the next @size bytes of the text of @name, and fails at a limit. */
static int scan_text(struct scan *scan, const char *text, size_t size,
		     const char *name, struct error *err)
{
	/* A local copy stays in registers, which makes loading faster. */
	struct scan now = *scan;

	now.size += size;
	if (now.size > MAX_BYTES)
		return too_large(name, err);
	for (size_t i = 0; i < size; i++) {
		json_position_advance(&now.position, text[i]);
		if (now.position.in_string)
			continue;
		scan_number(&now, text[i]);
		if (now.position.depth > MAX_DEPTH)
			return fail(err, GIVE_A_RECORDING,
				    "%s is nested more than %d deep", name,
				    MAX_DEPTH);
		if (now.number_length > MAX_NUMBER_LENGTH)
			return fail(err, GIVE_A_RECORDING,
				    "%s has a number of over %d digits", name,
				    MAX_NUMBER_LENGTH);
	}
	*scan = now;
	return 0;
}

int json_check_limits(const char *text, const char *name, struct error *err)
{
	return scan_text(&(struct scan){}, text, strlen(text), name, err);
}

static int cannot_copy(const char *path, struct error *err)
{
	return fail(err, "make room in /tmp, or save it to a file first",
		    "cannot keep a copy of %s (%s)", path, strerror(errno));
}

static int check_limits(struct input *input, struct error *err)
{
	const char *path = input->path;
	char chunk[16384];
	ssize_t size;

	while ((size = infile_read(input->content, chunk, sizeof(chunk), err)) >
	       0) {
		bool is_first = !input->scan.size;

		if (is_first && size > 1 &&
		    (!memcmp(chunk, "\xff\xfe", 2) ||
		     !memcmp(chunk, "\xfe\xff", 2)))
			return fail(err, "save it as UTF-8",
				    "%s is UTF-16 or UTF-32", path);
		if (is_first)
			input->has_bom = size > 2 && !memcmp(chunk, BOM, 3);
		if (scan_text(&input->scan, chunk, size, path, err))
			return -1;
		if (input->copy && (!fwrite(chunk, size, 1, input->copy) ||
				    fflush(input->copy)))
			return cannot_copy(path, err);
	}
	if (size < 0)
		return -1;
	if (!input->scan.size)
		return fail(err, GIVE_A_RECORDING, "%s is empty", path);
	return 0;
}

/* A failure looks like the end to the parser, which then says so. */
static size_t next_chunk(void *buffer, size_t size, void *content)
{
	struct error unused;

	return infile_read(content, buffer, size, &unused);
}

/* This needs the whole text in memory, so other files are parsed as they are read. */
static json_t *parse_with_wrappers(const struct input *input,
				   json_error_t *error)
{
	size_t size = 0, room = input->scan.size;
	char *text = xcalloc(room + 1, 1), *wrapped;
	json_t *root;
	ssize_t got;

	while (size < room &&
	       (got = (ssize_t)next_chunk(text + size, room - size,
					  input->content)) > 0)
		size += got;
	wrapped = json_wrap_numbers(text, size, &size);
	free(text);
	root = json_loadb(wrapped, size, PARSER_FLAGS, error);
	free(wrapped);
	return root;
}

static json_t *parse(const struct input *input, struct error *err)
{
	const char *path = input->path;
	json_error_t error = {};
	char bom[3];
	json_t *root;

	if (input->has_bom)
		next_chunk(bom, sizeof(bom), input->content);
	if (input->scan.may_need_wrappers)
		root = parse_with_wrappers(input, &error);
	else
		root = json_load_callback(next_chunk, input->content,
					  PARSER_FLAGS, &error);
	if (root)
		return root;
	if (!*error.text)
		fail(err, "free some memory, or raise the limit (ulimit -v)",
		     "%s does not fit in memory", path);
	else if (json_error_code(&error) == json_error_premature_end_of_input)
		fail(err, "copy or record it again",
		     "%s is cut short at line %d", path, error.line);
	else
		fail(err, GIVE_A_RECORDING,
		     "%s is not valid JSON (line %d: %s)", path, error.line,
		     error.text);
	return NULL;
}

static json_t *check_and_parse(struct input *input, int fd, struct error *err)
{
	json_t *root;
	int result;

	input->content = infile_open(fd, input->path, err);
	if (!input->content)
		return NULL;
	result = check_limits(input, err);
	infile_close(input->content);
	if (result)
		return NULL;

	if (input->copy)
		fd = fileno(input->copy);
	lseek(fd, 0, SEEK_SET);
	input->content = infile_open(fd, input->path, err);
	if (!input->content)
		return NULL;
	root = parse(input, err);
	infile_close(input->content);
	return root;
}

json_t *json_load_bounded(const char *path, struct error *err)
{
	int fd = open(strcmp(path, "-") ? path : "/dev/stdin",
		      O_RDONLY | O_CLOEXEC);
	struct input input = { .path = path };
	json_t *root = NULL;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		fail(err, "check the name and the permissions",
		     "cannot open %s (%s)", path, strerror(errno));
	else if (S_ISDIR(status.st_mode))
		fail(err, GIVE_A_RECORDING, "cannot read %s (%s)", path,
		     strerror(EISDIR));
	else if (status.st_size > MAX_BYTES)
		too_large(path, err);
	else if (!S_ISREG(status.st_mode) && !(input.copy = tmpfile()))
		cannot_copy(path, err);
	else
		root = check_and_parse(&input, fd, err);
	if (input.copy)
		fclose(input.copy);
	if (fd >= 0)
		close(fd);
	return root;
}

void reader_fault(struct reader *reader, const char *fmt, ...)
{
	va_list args;
	int used;

	if (*reader->fault)
		return;
	used = snprintf(reader->fault, sizeof(reader->fault), "%s",
			reader->place);
	va_start(args, fmt);
	vsnprintf(reader->fault + used, sizeof(reader->fault) - used, fmt,
		  args);
	va_end(args);
}

bool json_has(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);

	return value && !json_is_null(value);
}

/* Some tools write 1000000 as 1e6 or 1000000.0. */
uint64_t as_number(struct reader *reader, const json_t *value, const char *what)
{
	const char *digits;
	double real;

	if (json_is_integer(value) && json_integer_value(value) >= 0)
		return json_integer_value(value);
	digits = json_wrapped_digits(value);
	real = digits ? strtod(digits, NULL) : -1;
	if (real >= 0 && real <= 0x1p53 && real == (double)(uint64_t)real)
		return (uint64_t)real;
	reader_fault(reader, "'%s' is %s", what,
		     value ? "not a whole number of 0 or more" : "missing");
	return 0;
}

uint64_t get_number(struct reader *reader, const json_t *object,
		    const char *key)
{
	return as_number(reader, json_object_get(object, key), key);
}

bool get_flag(struct reader *reader, const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);

	if (value && !json_is_boolean(value))
		reader_fault(reader, "'%s' is neither true nor false", key);
	return json_is_true(value);
}

bool json_is_text(const json_t *value)
{
	return json_is_string(value) &&
	       strlen(json_string_value(value)) == json_string_length(value);
}

const char *get_string(struct reader *reader, const json_t *object,
		       const char *key)
{
	json_t *value = json_object_get(object, key);

	if (json_is_text(value))
		return json_string_value(value);
	if (json_is_string(value))
		reader_fault(reader, "'%s' holds a NUL", key);
	else
		reader_fault(reader, "'%s' is %s", key,
			     value ? "not a string" : "missing");
	return "";
}

char *get_text(struct reader *reader, const json_t *object, const char *key)
{
	return text_escape(get_string(reader, object, key));
}

char *get_optional_text(struct reader *reader, const json_t *object,
			const char *key)
{
	return json_has(object, key) ? get_text(reader, object, key) : NULL;
}

const char *get_name(struct reader *reader, const json_t *object,
		     const char *key)
{
	const char *name = get_string(reader, object, key);
	size_t length = 0;

	while (isalnum((unsigned char)name[length]) || name[length] == '_' ||
	       (length && (name[length] == '.' || name[length] == '-')))
		length++;
	if (length && length < NAME_SIZE && !name[length])
		return name;
	reader_fault(reader, "'%s' cannot be '%.40s'", key, name);
	return "";
}

int get_choice(struct reader *reader, const json_t *object, const char *key,
	       const char *const names[], int count)
{
	const char *name = get_string(reader, object, key);

	for (int i = 0; i < count; i++)
		if (!strcmp(name, names[i]))
			return i;
	if (!*reader->fault)
		reader->may_be_newer = true;
	reader_fault(reader, "'%s' cannot be '%.40s'", key, name);
	return 0;
}

json_t *get_array(struct reader *reader, const json_t *object, const char *key,
		  size_t most)
{
	json_t *array = json_object_get(object, key);

	if (json_has(object, key) && !json_is_array(array))
		reader_fault(reader, "'%s' is not a list", key);
	if (json_array_size(array) > most)
		reader_fault(reader, "'%s' has more than %zu entries", key,
			     most);
	return *reader->fault ? NULL : array;
}

void set_number(json_t *object, const char *key, uint64_t value)
{
	json_object_set_new(object, key, json_integer((json_int_t)value));
}

void set_text(json_t *object, const char *key, const char *text)
{
	if (text)
		json_object_set_new(object, key, json_string(text));
}

void set_array(json_t *object, const char *key, json_t *array)
{
	if (json_array_size(array))
		json_object_set(object, key, array);
	json_decref(array);
}
