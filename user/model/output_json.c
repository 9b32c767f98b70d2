// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "model/recording_json.h"
#include "model/unknown.h"

#define LINES "output"
#define LEFT_OUT "output_left_out_bytes"
#define MAX_LINES (1 << 20)

void output_to_json(json_t *root, const struct recording *rec)
{
	json_t *lines = json_array();

	for_each_in(line, rec->output.lines.items, rec->output.lines.count)
		json_array_append_new(lines, json_string(*line));
	set_array(root, LINES, lines);
	if (rec->output.left_out_bytes)
		set_number(root, LEFT_OUT, rec->output.left_out_bytes);
}

static void add_line(struct reader *reader, const json_t *line,
		     struct strlist *lines)
{
	char *text = text_escape(json_string_value(line) ?: "");

	if (!json_is_string(line))
		reader_fault(reader, "a line of '" LINES "' is not a string");
	strlist_add(lines, text);
	free(text);
}

void output_from_json(struct reader *reader, const json_t *root,
		      struct recording *rec)
{
	json_t *lines = get_array(reader, root, LINES, MAX_LINES), *line;
	size_t i;

	/* A sum has no output, but one that an older maplescope made lists its runs'. */
	json_decref(unknown_take_values(&rec->unknown, root, LINES));
	json_decref(unknown_take_values(&rec->unknown, root, LEFT_OUT));
	if (unknown_is_listed(root, LINES))
		return;
	json_array_foreach(lines, i, line)
		add_line(reader, line, &rec->output.lines);
	if (json_has(root, LEFT_OUT))
		rec->output.left_out_bytes = get_number(reader, root, LEFT_OUT);
}
