// SPDX-License-Identifier: GPL-2.0-only
#include "base/phrase.h"
#include "cmd/vm_check.h"
#include "trace/kernel_needs.h"

#define EXIT_GUEST_FAILED 125

struct lacks {
	struct kernel_lack *items;
	size_t count;
};

/* Adds to a list what is lacking for @use, as "OPTIONS, so COST". */
static void describe(const char **list, const struct lacks *lacks,
		     enum kernel_use use)
{
	for_each_in(lack, lacks->items, lacks->count)
		if (lack->use == use)
			phrase_append(list, ", and ",
				      phrase("%s, so %s", lack->options,
					     lack->cost));
}

static const char *remedy(const struct lacks *lacks)
{
	for_each_in(lack, lacks->items, lacks->count)
		if (lack->use == USE_GUEST && lack->has_missing_driver)
			return phrase(
				"give a .deb or a build folder that has the kernel's modules, or %s",
				kernel_lack_remedy());
	return kernel_lack_remedy();
}

/* Returns the exit status, which is 0 if the guest can do what was asked of it. */
static int refuse(const struct lacks *lacks, bool with_iommu, bool with_module)
{
	const char *fatal = "";
	int status;

	describe(&fatal, lacks, USE_GUEST);
	if (with_iommu)
		describe(&fatal, lacks, USE_GUEST_IOMMU);
	/* A module that cannot be built is no failure of the guest. */
	status = *fatal ? EXIT_GUEST_FAILED : EXIT_FAILURE;
	if (with_module)
		describe(&fatal, lacks, USE_MODULE);
	if (!*fatal)
		return 0;
	notice("the kernel lacks %s; %s", fatal, remedy(lacks));
	return status;
}

/* The command may need neither tracing nor disks. It will itself say what else is missing. */
static void warn(const struct lacks *lacks, bool with_iommu)
{
	const char *limits = "";

	describe(&limits, lacks, USE_TRACING);
	if (with_iommu)
		describe(&limits, lacks, USE_GUEST_DISK);
	if (*limits)
		notice("the kernel lacks %s; see 'maplescope doctor --config'",
		       limits);
}

int vm_check_kernel(const char *folder, bool with_iommu, bool with_module)
{
	struct lacks lacks = {};
	struct kconfig config;
	struct error err;
	int status;

	/* With no whole configuration, only the boot can tell. */
	if (!kconfig_read(&config, phrase("%s/config", folder), &err))
		lacks.items = kernel_lacks(
			&config, phrase("%s/modules", folder), &lacks.count);
	kconfig_free(&config);
	status = refuse(&lacks, with_iommu, with_module);
	if (!status)
		warn(&lacks, with_iommu);
	free(lacks.items);
	return status;
}
