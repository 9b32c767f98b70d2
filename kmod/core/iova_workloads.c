// SPDX-License-Identifier: GPL-2.0-only
/* Workloads for either IOVA allocator. */

#include <linux/timekeeping.h>

#include "kmod/core/core.h"

static int map(struct ms_job *job)
{
	const struct ms_iova_ops *ops = job->engine->allocators[MS_RBTREE];
	u64 pages = job->args[MS_ARG_PAGES], start;
	struct ms_domain *domain;
	int error = 0;

	if (!ms_arg_within(job, MS_ARG_PAGES, "pages", 1, 1 << 20))
		return -EINVAL;
	domain = ops->create();
	if (!domain)
		return -ENOMEM;
	start = ms_now();
	for (; job->result->ops < job->args[MS_ARG_OPS] && !error;
	     job->result->ops++) {
		unsigned long pfn =
			ops->alloc_fast(domain, pages, (1UL << 36) - 1);

		if (pfn)
			ops->free_fast(domain, pfn, pages);
		error = pfn ? ms_breathe() : -ENOMEM;
	}
	job->result->ns = ms_now() - start;
	ops->destroy(domain);
	return error;
}

const struct ms_task ms_iova_workloads[] = {
	{ "iova-map", map },
	{},
};
