// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fnmatch.h>
#include <string.h>

#include "base/phrase.h"
#include "files/paths.h"
#include "trace/kernel_needs.h"

#define FRAGMENT "kernel/maplescope.config"

/* It must be y, unless a field says otherwise. Names have no "CONFIG_". */
struct needed_option {
	const char *name;
	unsigned int at_least; /* it is a number */
	bool may_be_module; /* the kernel loads it when it is wanted */
	/* It may be this module, which vm loads; see GUEST_DRIVERS in scripts/lib/kernel.sh. */
	const char *driver;
	/* It is needed only if the first of these options is on, and the second is off. */
	const char *only_with, *only_without;
};

struct need {
	enum kernel_use use;
	unsigned int since; /* on an older kernel, the options would not help */
	const char *cost;
	const struct needed_option *options; /* ended by an empty one */
};

#define OPTIONS(...) ((const struct needed_option[]){ __VA_ARGS__, {} })

static const struct need needs[] = {
	{ USE_TRACING, .cost = "nothing can be traced",
	  .options = OPTIONS(
		  { .name = "BPF_SYSCALL" }, { .name = "PERF_EVENTS" },
		  { .name = "BPF_EVENTS" }, { .name = "DEBUG_INFO_BTF" },
		  { .name = "PROC_FS" }, { .name = "SYSFS" }) },
	{ USE_FEATURE,
	  .cost = "there is no profile and no --stacks, and only tracepoints can time stores",
	  .options = OPTIONS({ .name = "KALLSYMS" }) },
	/* x86 allows a breakpoint in the kernel only where it would allow a kprobe. */
	{ USE_FEATURE,
	  .cost = "neither breakpoints nor the module can time stores, so splits, rebalances and spanning stores have no durations",
	  .options = OPTIONS({ .name = "KPROBES", .only_with = "X86" }),
	  .since = LINUX(6, 12) },
	{ USE_FEATURE, .cost = "the module cannot time stores",
	  .options = OPTIONS({ .name = "KPROBES", .only_with = "ARM64" }),
	  .since = LINUX(6, 12) },
	{ USE_FEATURE,
	  .cost = "fentry cannot time gap searches, IOVA calls or other functions",
	  .options = OPTIONS({ .name = "BPF_JIT" },
			     { .name = "FUNCTION_TRACER" },
			     { .name = "DYNAMIC_FTRACE" }) },
	{ USE_FEATURE, .cost = "fentry cannot time anything on arm64",
	  .options = OPTIONS({ .name = "DYNAMIC_FTRACE_WITH_DIRECT_CALLS",
			       .only_with = "ARM64" }),
	  .since = LINUX(6, 4) },
	{ USE_FEATURE,
	  .cost = "kprobes cannot time gap searches, IOVA calls or other functions",
	  .options = OPTIONS(
		  { .name = "KPROBE_EVENTS", .only_without = "FPROBE" }) },
	{ USE_FEATURE,
	  .cost = "where tasks are preempted in the kernel, some calls of a timed function lose their durations",
	  .options = OPTIONS({ .name = "FPROBE" }), .since = LINUX(6, 6) },
	{ USE_FEATURE,
	  .cost = "the time for which a task was preempted is not taken off gap searches or an IOVA domain's figures",
	  .options = OPTIONS({ .name = "SCHED_INFO" }) },
	/* The command is started through a socket pair. */
	{ USE_FEATURE, .cost = "record cannot start a command",
	  .options = OPTIONS({ .name = "UNIX", .may_be_module = true }) },
	{ USE_FEATURE,
	  .cost = "processes that a command leaves running are not ended, and their CPU time is left out",
	  .options = OPTIONS({ .name = "PROC_CHILDREN" }) },
	{ USE_FEATURE, .cost = "--cgroup does not work",
	  .options = OPTIONS({ .name = "CGROUPS" }) },
	{ USE_FEATURE, .cost = "sweep cannot pad a command's address space",
	  .options = OPTIONS({ .name = "SECCOMP_FILTER" }) },

	{ USE_MODULE,
	  .cost = "maplescope.ko and the engines cannot be built or loaded",
	  .options = OPTIONS({ .name = "MODULES" }), .since = LINUX(6, 12) },
	{ USE_FEATURE,
	  .cost = "maplescope.ko and the engines cannot be unloaded",
	  .options =
		  OPTIONS({ .name = "MODULE_UNLOAD", .only_with = "MODULES" }),
	  .since = LINUX(6, 12) },
	{ USE_FEATURE,
	  .cost = "fentry cannot time the functions of maplescope.ko or of an engine",
	  .options = OPTIONS(
		  { .name = "DEBUG_INFO_BTF_MODULES", .only_with = "MODULES" }),
	  .since = LINUX(6, 12) },

	/*
	 * Without SHMEM, ramfs stands in for tmpfs. Without ACPI an x86 guest
	 * cannot power off. scripts/guest-init says what the four serial ports are for.
	 */
	{ USE_GUEST, .cost = "'maplescope vm' cannot boot it",
	  .options =
		  OPTIONS({ .name = "64BIT" }, { .name = "BLK_DEV_INITRD" },
			  { .name = "BINFMT_ELF" }, { .name = "BINFMT_SCRIPT" },
			  { .name = "DEVTMPFS" },
			  { .name = "TMPFS", .only_with = "SHMEM" },
			  { .name = "ACPI", .only_with = "X86" },
			  { .name = "SERIAL_8250" },
			  { .name = "SERIAL_8250_NR_UARTS", .at_least = 4 },
			  { .name = "PCI" },
			  { .name = "PCI_HOST_GENERIC", .only_with = "ARM64" },
			  { .name = "SERIAL_8250_PCI", .only_with = "ARM64" },
			  { .name = "VIRTIO_PCI", .driver = "virtio_pci" },
			  { .name = "FUSE_FS", .driver = "fuse" },
			  { .name = "VIRTIO_FS", .driver = "virtiofs" }) },
	{ USE_FEATURE, .cost = "'maplescope vm' cannot show why a guest failed",
	  .options =
		  OPTIONS({ .name = "SERIAL_8250_CONSOLE", .only_with = "X86" },
			  { .name = "SERIAL_AMBA_PL011_CONSOLE",
			    .only_with = "ARM64" }) },
	{ USE_GUEST_IOMMU, .cost = "'maplescope vm --iommu' gives it no IOMMU",
	  .options = OPTIONS({ .name = "INTEL_IOMMU", .only_with = "X86" },
			     { .name = "ARM_SMMU_V3", .only_with = "ARM64" }) },
	{ USE_GUEST_DISK,
	  .cost = "'maplescope vm --iommu' gives it no virtio disks",
	  .options =
		  OPTIONS({ .name = "VIRTIO_BLK", .driver = "virtio_blk" }) },
	{ USE_GUEST_DISK,
	  .cost = "'maplescope vm --iommu' gives it no NVMe disk",
	  .options = OPTIONS({ .name = "BLK_DEV_NVME", .driver = "nvme" }) },
};

/* The files are numbered in the order to load them: "12-virtiofs.ko". */
static bool has_driver(const char *drivers, const char *name)
{
	const char *pattern = phrase("[0-9][0-9]-%s.ko", name);
	DIR *folder = opendir(drivers);
	struct dirent *entry;
	bool found = false;

	if (!folder)
		return false;
	while ((entry = readdir(folder)))
		found |= !fnmatch(pattern, entry->d_name, 0);
	closedir(folder);
	return found;
}

static bool applies(const struct needed_option *option,
		    const struct kconfig *config)
{
	if (option->only_with && !*kconfig_value(config, option->only_with))
		return false;
	return !option->only_without ||
	       !*kconfig_value(config, option->only_without);
}

/* Adds the option to @lack, unless the kernel has it. */
static void check_option(const struct needed_option *option,
			 const struct kconfig *config, const char *drivers,
			 struct kernel_lack *lack)
{
	const char *value = kconfig_value(config, option->name);
	const char *found = *value ? phrase(" (not %.16s)", value) : "";
	const char *wanted = "y";

	if (option->at_least) {
		if (strtoul(value, NULL, 10) >= option->at_least)
			return;
		wanted = phrase("%u", option->at_least);
	} else if (!strcmp(value, "y") ||
		   (!strcmp(value, "m") && option->may_be_module)) {
		return;
	} else if (!strcmp(value, "m") && option->driver) {
		if (!drivers || has_driver(drivers, option->driver))
			return;
		found = phrase(" (or %s.ko)", option->driver);
		lack->has_missing_driver = true;
	}
	phrase_append(&lack->options, ", ",
		      phrase("CONFIG_%s=%s%s", option->name, wanted, found));
}

struct kernel_lack *kernel_lacks(const struct kconfig *config,
				 const char *drivers, size_t *count)
{
	struct kernel_lack *lacks = NULL;

	*count = 0;
	for_each_in(need, needs, ARRAY_SIZE(needs)) {
		struct kernel_lack lack = { need->use, "", .cost = need->cost };

		if (config->version && config->version < need->since)
			continue;
		for (size_t i = 0; need->options[i].name; i++)
			if (applies(&need->options[i], config))
				check_option(&need->options[i], config, drivers,
					     &lack);
		if (*lack.options)
			*APPEND(lacks, *count) = lack;
	}
	return lacks;
}

static const char *fragment_path(void)
{
	/* Installed, and in the source tree */
	static const char *const places[] = { "../share/maplescope", ".." };
	const char *program = own_path(), *slash = strrchr(program, '/');

	for (size_t i = 0; slash && i < ARRAY_SIZE(places); i++) {
		char *path = realpath(phrase("%.*s/%s/" FRAGMENT,
					     (int)(slash - program), program,
					     places[i]),
				      NULL);
		const char *copy = path ? phrase("%s", path) : NULL;

		free(path);
		if (copy)
			return copy;
	}
	return "maplescope's " FRAGMENT;
}

const char *kernel_lack_remedy(void)
{
	return phrase(
		"merge %s into the kernel's configuration and rebuild it, or use 'maplescope build'",
		fragment_path());
}
