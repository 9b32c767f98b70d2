// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

#include "base/phrase.h"
#include "base/text.h"
#include "files/infile.h"
#include "trace/arch/arch.h"
#include "trace/clock.h"
#include "trace/machine.h"

/* The options that change what a store or a probe costs. */
static const char *const relevant_options[] = {
	"CONFIG_CC_IS_CLANG",
	"CONFIG_DEBUG_MAPLE_TREE",
	"CONFIG_DEBUG_VM",
	"CONFIG_HZ",
	"CONFIG_KASAN",
	"CONFIG_KPROBES",
	"CONFIG_LOCKDEP",
	"CONFIG_PER_VMA_LOCK",
	"CONFIG_PREEMPT",
	"CONFIG_PREEMPT_DYNAMIC",
	"CONFIG_PREEMPT_LAZY",
	"CONFIG_PREEMPT_RT",
	"CONFIG_PREEMPT_VOLUNTARY",
	"CONFIG_SLUB_DEBUG_ON",
};

const char *machine_config_path(void)
{
	struct utsname names = {};

	if (!access("/proc/config.gz", R_OK))
		return "/proc/config.gz";
	uname(&names);
	return phrase("/boot/config-%s", names.release);
}

/*
 * The options that are built in or have a value, each line between two newlines.
 * They are a third of the configuration, which is read only once.
 */
static const char *set_options(void)
{
	static char *text;
	char line[256];
	gzFile file;
	FILE *out;

	if (text)
		return text;
	out = text_stream(&text);
	fputc('\n', out);
	file = gzopen(machine_config_path(), "re");
	while (file && gzgets(file, line, sizeof(line))) {
		const char *value = *line == '#' ? NULL : strchr(line, '=');

		if (value && value[1] != 'm')
			fputs(line, out);
	}
	gzclose(file);
	fclose(out);
	return text;
}

/* A phrase, or "" if the option is not set. */
static const char *option_value(const char *name)
{
	const char *all = set_options(), *start = phrase("\n%s=", name);
	/* Unlike strstr(), this skips ahead by the length of what it seeks. */
	const char *at = memmem(all, strlen(all), start, strlen(start));

	if (!at)
		return "";
	at += strlen(start);
	return phrase("%.*s", (int)strcspn(at, "\n"), at);
}

bool machine_has_option(const char *name)
{
	return !strcmp(option_value(name), "y");
}

static void read_options(struct recording *rec)
{
	for_each_in(name, relevant_options, ARRAY_SIZE(relevant_options)) {
		const char *value = option_value(*name);

		if (*value)
			recording_add_option(rec, *name, value);
	}
}

char *machine_build_id(const char *module)
{
	const char *path =
		module ? phrase("/sys/module/%s/notes/.note.gnu.build-id",
				module) :
			 "/sys/kernel/notes";
	FILE *file = fopen(path, "re");
	unsigned char body[4096];
	char *id = NULL;
	Elf64_Nhdr note;

	while (file && !id && fread(&note, sizeof(note), 1, file) == 1) {
		size_t name = roundup((size_t)note.n_namesz, 4);
		size_t size = name + roundup((size_t)note.n_descsz, 4);

		if (size > sizeof(body) || fread(body, 1, size, file) != size)
			break;
		if (note.n_type != NT_GNU_BUILD_ID || name != sizeof("GNU") ||
		    memcmp(body, "GNU", name) != 0)
			continue;
		id = xcalloc(note.n_descsz + 1, 2);
		for (size_t i = 0; i < note.n_descsz; i++)
			snprintf(id + 2 * i, 3, "%02x", body[name + i]);
	}
	if (file)
		fclose(file);
	return id;
}

void machine_describe(struct recording *rec)
{
	struct utsname names = {};

	uname(&names);
	rec->kernel.release = text_escape(names.release);
	rec->kernel.build_id = machine_build_id(NULL);
	read_options(rec);
	rec->machine.arch = text_escape(names.machine);
	rec->machine.cpu = text_escape(arch_cpu_model());
	rec->machine.cpus = (unsigned int)sysconf(_SC_NPROCESSORS_ONLN);
	rec->machine.page_size = getpagesize();
	rec->clock = clock_detect();
	rec->clocksource = clock_source();
	rec->clock_step_ns = clock_step_ns();
}
