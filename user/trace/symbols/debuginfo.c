// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/phrase.h"
#include "base/text.h"
#include "files/paths.h"
#include "trace/machine.h"
#include "trace/symbols/debuginfo.h"

/* The kernel or one module. */
struct image {
	char *name; /* "" for the kernel */
	Dwfl *dwfl; /* NULL if it has no DWARF */
	Dwfl_Module *module;
	Dwarf_Addr text;
};

struct debuginfo {
	struct image *images;
	size_t count;
};

/* Only files on this machine are read: no debuginfod. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name,
			Dwarf_Addr base, const char *file, const char *link,
			GElf_Word crc, char **path)
{
	return -1;
}

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = find_nothing,
	.section_address = dwfl_offline_section_address
};

/* Static functions may share a name. Those with no lines are not the one. */
static Dwarf_Addr address_in(const struct image *image, const char *name,
			     bool with_lines)
{
	for (int i = dwfl_module_getsymtab(image->module); i-- > 1;) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *found = dwfl_module_getsym_info(
			image->module, i, &symbol, &address, NULL, NULL, NULL);

		if (found && !strcmp(found, name) &&
		    (!with_lines || dwfl_module_getsrc(image->module, address)))
			return address;
	}
	return 0;
}

static bool has_build_id(Dwfl_Module *module, const char *wanted)
{
	const unsigned char *bits;
	GElf_Addr address;
	int length = dwfl_module_build_id(module, &bits, &address);
	char id[129] = "";

	for (size_t i = 0; (int)i < length && i < sizeof(id) / 2; i++)
		snprintf(id + 2 * i, 3, "%02x", bits[i]);
	return wanted && !strcmp(id, wanted);
}

static void image_close(struct image *image)
{
	dwfl_end(image->dwfl);
	image->dwfl = NULL;
}

static bool image_open(struct image *image, const char *path)
{
	Dwarf_Addr bias;

	image->dwfl = must(dwfl_begin(&callbacks));
	image->module = dwfl_report_offline(image->dwfl, "", path, -1);
	dwfl_report_end(image->dwfl, NULL, NULL);
	if (image->module && dwfl_module_getdwarf(image->module, &bias))
		image->text = address_in(image, "_stext", false);
	else
		image_close(image);
	return image->dwfl;
}

static bool is_running(const struct image *image, const char *module)
{
	char *id = machine_build_id(*module ? module : NULL);
	bool same = has_build_id(image->module, id);

	free(id);
	return same;
}

/* Takes over @path. */
static void try_path(struct image *image, const char *path)
{
	if (!image->dwfl && image_open(image, path) &&
	    !is_running(image, image->name))
		image_close(image);
}

static void search(struct image *image)
{
	char *id = machine_build_id(*image->name ? image->name : NULL);
	struct utsname system = {};

	uname(&system);
	if (id && strlen(id) > 2) {
		try_path(image, phrase("/usr/lib/debug/.build-id/%.2s/%s.debug",
				       id, id + 2));
		try_path(image, phrase("%s/build-id/%s", cache_path(), id));
	}
	if (!*image->name) {
		try_path(image, phrase("/usr/lib/debug/boot/vmlinux-%s",
				       system.release));
		try_path(image, phrase("/lib/modules/%s/build/vmlinux",
				       system.release));
	}
	free(id);
}

static const struct image *image_of(struct debuginfo *info, const char *name)
{
	struct image *image;

	for (size_t i = 0; i < info->count; i++)
		if (!strcmp(info->images[i].name, name))
			return &info->images[i];
	image = APPEND(info->images, info->count);
	image->name = xstrdup(name);
	search(image);
	return image;
}

static int add_file(struct debuginfo *info, const char *path, struct error *err)
{
	struct image *image = APPEND(info->images, info->count);
	const struct dirent *entry;
	DIR *modules;

	if (!image_open(image, path))
		return fail(
			err,
			"give a vmlinux or a module built with CONFIG_DEBUG_INFO",
			"%s is not a readable ELF file with DWARF", path);
	if (is_running(image, ""))
		image->name = xstrdup("");
	modules = opendir("/sys/module");
	while (modules && !image->name && (entry = readdir(modules)))
		if (is_running(image, entry->d_name))
			image->name = xstrdup(entry->d_name);
	if (modules)
		closedir(modules);
	return image->name ?
		       0 :
		       fail(err, "give the file of this very build",
			    "the build id of %s is not the running kernel's or a loaded module's",
			    path);
}

struct debuginfo *debuginfo_open(const char *const files[], struct error *err)
{
	struct debuginfo *info = xcalloc(1, sizeof(*info));

	for (; *files; files++) {
		if (add_file(info, *files, err)) {
			debuginfo_close(info);
			return NULL;
		}
	}
	return info;
}

void debuginfo_close(struct debuginfo *info)
{
	for (size_t i = 0; info && i < info->count; i++) {
		image_close(&info->images[i]);
		free(info->images[i].name);
	}
	if (info)
		free(info->images);
	free(info);
}

/* The file and its folder; the rest is the builder's business. */
static const char *short_path(const char *path)
{
	const char *start = path + strlen(path);

	for (int slashes = 0;
	     start > path && (start[-1] != '/' || ++slashes < 2); start--)
		;
	return start;
}

static void add_frame(struct call_stack *stack, const struct stack_frame *at,
		      const char *inlined, const char *file, uint64_t line)
{
	*APPEND(stack->frames, stack->depth) = (struct stack_frame){
		.function = text_escape(inlined ? inlined : at->function),
		.module = at->module ? text_escape(at->module) : NULL,
		.file = file ? text_escape(short_path(file)) : NULL,
		.offset = at->offset,
		.line = line,
		.inlined = inlined,
	};
}

static uint64_t attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attr), &value);
	return value;
}

/* Adds the inlined calls, and moves @file and @line out to the real function. */
static void add_inlined(const struct image *image, Dwarf_Addr address,
			const struct stack_frame *at, struct call_stack *stack,
			const char **file, int *line)
{
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	Dwarf_Files *files;
	Dwarf_Addr bias;
	Dwarf_Die *unit = dwfl_module_addrdie(image->module, address, &bias);
	int count = 0;

	if (unit && !dwarf_getsrcfiles(unit, &files, NULL) &&
	    dwarf_getscopes(unit, address - bias, &innermost) > 0)
		count = dwarf_getscopes_die(innermost, &scopes);
	for (int i = 0; i < count; i++) {
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine ||
		    !dwarf_diename(&scopes[i]))
			continue;
		add_frame(stack, at, dwarf_diename(&scopes[i]), *file, *line);
		*file = dwarf_filesrc(files,
				      attribute(&scopes[i], DW_AT_call_file),
				      NULL, NULL);
		*line = (int)attribute(&scopes[i], DW_AT_call_line);
	}
	free(innermost);
	free(scopes);
}

void debuginfo_expand(struct debuginfo *info, const struct stack_frame *frame,
		      uint64_t from_text, struct call_stack *stack)
{
	const struct image *image =
		image_of(info, frame->module ? frame->module : "");
	Dwarf_Addr start =
		!image->dwfl  ? 0 :
		frame->module ? address_in(image, frame->function, true) :
				image->text;
	/* A return address is the instruction after the call. */
	Dwarf_Addr address = start +
			     (frame->module ? frame->offset : from_text) -
			     !!frame->offset;
	Dwfl_Line *source = start ? dwfl_module_getsrc(image->module, address) :
				    NULL;
	const char *file = NULL;
	int line = 0;

	if (source) {
		file = dwfl_lineinfo(source, NULL, &line, NULL, NULL, NULL);
		add_inlined(image, address, frame, stack, &file, &line);
	}
	add_frame(stack, frame, NULL, file, line);
}
