// SPDX-License-Identifier: GPL-2.0-only
#include "trace/holders.h"
#include "trace/probe/domain_maps.h"

static int by_domain_and_stack(const void *first, const void *second)
{
	const struct held_entry *a = first, *b = second;

	return COMPARE(a->key.domain, b->key.domain) ?:
		       COMPARE(a->range.stack, b->range.stack);
}

static struct iova_domain_report *domain_numbered(struct recording *rec,
						  uint64_t number)
{
	for_each_in(domain, rec->details.domains, rec->details.nr_domains)
		if (domain->number == number && domain->follows_holders)
			return domain;
	return NULL;
}

static void add_range(struct found_holder *found,
		      const struct held_range *range)
{
	uint64_t quarter = range->nth * NR_QUARTERS /
			   MAX(found->domain->handed_out, range->nth + 1);

	found->holder.ranges++;
	found->holder.pages += range->pages;
	found->holder.by_quarter[quarter]++;
}

struct found_holder *holders_find(const struct session *session,
				  struct recording *rec, size_t *count)
{
	struct iova_domain_report *domain = NULL;
	struct found_holder *found = NULL;
	struct held_entry *held;
	size_t nr_held;

	*count = 0;
	if (!rec->details.nr_domains)
		return NULL;
	held = domain_maps_take_held(session, &nr_held);
	SORT(held, nr_held, by_domain_and_stack);
	for_each_in(entry, held, nr_held) {
		if (entry == held || by_domain_and_stack(entry - 1, entry)) {
			domain = domain_numbered(rec, entry->key.domain);
			if (domain)
				*APPEND(found, *count) = (struct found_holder){
					domain, .stack_hash = entry->range.stack
				};
		}
		if (domain)
			add_range(&found[*count - 1], &entry->range);
	}
	free(held);
	return found;
}
