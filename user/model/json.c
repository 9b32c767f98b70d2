// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "model/json.h"
#include "util/text.h"

#define MAX_BYTES (256L << 20)
#define MAX_DEPTH 12
#define BOM "\xef\xbb\xbf"
#define GIVE_A_RECORDING "give a file that 'maplescope record -o' wrote"

struct nesting {
	int depth;
	bool in_string, escaped;
};

static bool too_deep(struct nesting *state, const char *text, size_t size)
{
	for (const char *at = text; at < text + size; at++) {
		if (state->escaped)
			state->escaped = false;
		else if (*at == '"')
			state->in_string = !state->in_string;
		else if (state->in_string)
			state->escaped = *at == '\\';
		else if (*at == ']' || *at == '}')
			state->depth--;
		else if ((*at == '[' || *at == '{') &&
			 ++state->depth > MAX_DEPTH)
			return true;
	}
	return false;
}

static int too_large(const char *path, struct error *err)
{
	return fail(err, GIVE_A_RECORDING,
		    "%s is over the size limit of 256 MiB", path);
}

/* Checks the limits in constant memory, copying to @spool if there is one. */
static int scan(FILE *file, FILE *spool, const char *path, struct error *err)
{
	struct nesting nesting = {};
	size_t total = 0, size;
	char chunk[16384];

	while ((size = fread(chunk, 1, sizeof(chunk), file))) {
		if (!total && size > 1 &&
		    (!memcmp(chunk, "\xff\xfe", 2) ||
		     !memcmp(chunk, "\xfe\xff", 2)))
			return fail(err, "save it as UTF-8",
				    "%s is UTF-16 or UTF-32", path);
		if (!total && size > 1 && !memcmp(chunk, "\x1f\x8b", 2))
			return fail(err, "unpack it with gunzip",
				    "%s is compressed", path);
		total += size;
		if (total > MAX_BYTES)
			return too_large(path, err);
		if (too_deep(&nesting, chunk, size))
			return fail(err, GIVE_A_RECORDING,
				    "%s is nested more than %d deep", path,
				    MAX_DEPTH);
		if (spool && fwrite(chunk, 1, size, spool) != size)
			return fail(err, "make room in /tmp",
				    "cannot keep a copy of %s (%s)", path,
				    strerror(errno));
	}
	if (ferror(file))
		return fail(err, GIVE_A_RECORDING, "cannot read %s (%s)", path,
			    strerror(errno));
	return total ? 0 : fail(err, GIVE_A_RECORDING, "%s is empty", path);
}

static size_t next_chunk(void *buffer, size_t size, void *file)
{
	return fread(buffer, 1, size, file);
}

static json_t *parse(FILE *file, const char *path, struct error *err)
{
	json_error_t error = {};
	char start[3];
	json_t *root;

	rewind(file);
	if (fread(start, 1, 3, file) != 3 || memcmp(start, BOM, 3) != 0)
		rewind(file);
	root = json_load_callback(next_chunk, file, JSON_REJECT_DUPLICATES,
				  &error);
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

json_t *json_load_bounded(const char *path, struct error *err)
{
	FILE *file = fopen(strcmp(path, "-") ? path : "/dev/stdin", "re"),
	     *spool = NULL;
	json_t *root = NULL;
	struct stat status;

	if (!file || fstat(fileno(file), &status))
		fail(err, "check the name and the permissions",
		     "cannot open %s (%s)", path, strerror(errno));
	else if (status.st_size > MAX_BYTES)
		too_large(path, err);
	else if (!S_ISREG(status.st_mode) && !(spool = tmpfile()))
		fail(err, "save it to a file first",
		     "cannot keep a copy of %s (%s)", path, strerror(errno));
	else if (!scan(file, spool, path, err))
		root = parse(spool ? spool : file, path, err);
	if (spool)
		fclose(spool);
	if (file)
		fclose(file);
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

int get_choice(struct reader *reader, const json_t *object, const char *key,
	       const char *const names[], int count)
{
	const char *name = get_string(reader, object, key);

	for (int i = 0; i < count; i++)
		if (!strcmp(name, names[i]))
			return i;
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
