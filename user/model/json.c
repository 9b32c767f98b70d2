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
#include "model/series.h"

#define MAX_BYTES (256L << 20)
#define MAX_DEPTH 12
#define BOM "\xef\xbb\xbf"
#define GIVE_A_RECORDING "give a file that 'maplescope record -o' wrote"

/* A file is read twice: for the limits, in constant memory, and then to parse it. */
struct input {
	const char *path;
	struct infile *content;
	FILE *copy; /* of a pipe, for the second reading; or NULL */
	bool has_bom;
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

static bool too_deep(struct json_position *position, const char *text,
		     size_t size)
{
	for (size_t i = 0; i < size && position->depth <= MAX_DEPTH; i++)
		json_position_advance(position, text[i]);
	return position->depth > MAX_DEPTH;
}

bool json_is_within_bounds(const json_t *root)
{
	char *text = must(json_dumps(root, 0));
	size_t size = strlen(text);
	bool fits = size <= MAX_BYTES &&
		    !too_deep(&(struct json_position){}, text, size);

	free(text);
	return fits;
}

static int too_large(const char *path, struct error *err)
{
	return fail(err, GIVE_A_RECORDING,
		    "%s is over the size limit of 256 MiB", path);
}

static int cannot_copy(const char *path, struct error *err)
{
	return fail(err, "make room in /tmp, or save it to a file first",
		    "cannot keep a copy of %s (%s)", path, strerror(errno));
}

static int check_limits(struct input *input, struct error *err)
{
	struct json_position position = {};
	const char *path = input->path;
	ssize_t total = 0, size;
	char chunk[16384];

	while ((size = infile_read(input->content, chunk, sizeof(chunk), err)) >
	       0) {
		if (!total && size > 1 &&
		    (!memcmp(chunk, "\xff\xfe", 2) ||
		     !memcmp(chunk, "\xfe\xff", 2)))
			return fail(err, "save it as UTF-8",
				    "%s is UTF-16 or UTF-32", path);
		if (!total)
			input->has_bom = size > 2 && !memcmp(chunk, BOM, 3);
		total += size;
		if (total > MAX_BYTES)
			return too_large(path, err);
		if (too_deep(&position, chunk, size))
			return fail(err, GIVE_A_RECORDING,
				    "%s is nested more than %d deep", path,
				    MAX_DEPTH);
		if (input->copy && (!fwrite(chunk, size, 1, input->copy) ||
				    fflush(input->copy)))
			return cannot_copy(path, err);
	}
	if (size < 0)
		return -1;
	return total ? 0 : fail(err, GIVE_A_RECORDING, "%s is empty", path);
}

/* A failure looks like the end to the parser, which then says so. */
static size_t next_chunk(void *buffer, size_t size, void *content)
{
	struct error unused;

	return infile_read(content, buffer, size, &unused);
}

static json_t *parse(const struct input *input, struct error *err)
{
	const char *path = input->path;
	json_error_t error = {};
	char bom[3];
	json_t *root;

	if (input->has_bom)
		next_chunk(bom, sizeof(bom), input->content);
	root = json_load_callback(next_chunk, input->content,
				  JSON_REJECT_DUPLICATES, &error);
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
	double real = json_real_value(value);

	if (json_is_integer(value) && json_integer_value(value) >= 0)
		return json_integer_value(value);
	if (json_is_real(value) && real >= 0 && real <= 0x1p53 &&
	    real == (double)(uint64_t)real)
		return (uint64_t)real;
	reader_fault(reader, "'%s' is %s", what,
		     value ? "not a whole number of 0 or more" : "missing");
	return 0;
}

/* The parser refuses what is not finite. */
double as_positive(struct reader *reader, const json_t *value, const char *what)
{
	if (json_number_value(value) > 0)
		return json_number_value(value);
	reader_fault(reader, "'%s' is not a number above 0", what);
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

const char *get_string(struct reader *reader, const json_t *object,
		       const char *key)
{
	json_t *value = json_object_get(object, key);

	if (json_is_string(value))
		return json_string_value(value);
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
	reader->may_be_newer |= !*reader->fault;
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

void set_real(json_t *object, const char *key, double value)
{
	json_object_set_new(object, key, json_real(value));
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
