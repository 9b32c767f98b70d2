// SPDX-License-Identifier: GPL-2.0-only
#include "model/domain.h"

static void holder_free(struct holder *holder)
{
	free(holder->function);
	call_stack_free(&holder->stack);
}

void domain_free(struct iova_domain_report *domain)
{
	for_each_in(holder, domain->holders, domain->nr_holders)
		holder_free(holder);
	free(domain->holders);
	free(domain->device);
	json_decref(domain->unknown);
}

void domain_add_holder(struct iova_domain_report *domain, struct holder *holder)
{
	for_each_in(equal, domain->holders, domain->nr_holders) {
		if (call_stack_compare(&equal->stack, &holder->stack))
			continue;
		equal->ranges += holder->ranges;
		equal->pages += holder->pages;
		for (int quarter = 0; quarter < NR_QUARTERS; quarter++)
			equal->by_quarter[quarter] +=
				holder->by_quarter[quarter];
		holder_free(holder);
		return;
	}
	*APPEND(domain->holders, domain->nr_holders) = *holder;
}

static int most_ranges_first(const void *first, const void *second)
{
	const struct holder *a = first, *b = second;

	return COMPARE(b->ranges, a->ranges) ?:
		       call_stack_compare(&a->stack, &b->stack);
}

void domain_rank_holders(struct iova_domain_report *domain)
{
	SORT(domain->holders, domain->nr_holders, most_ranges_first);
	while (domain->nr_holders > MAX_HOLDERS)
		holder_free(&domain->holders[--domain->nr_holders]);
}
