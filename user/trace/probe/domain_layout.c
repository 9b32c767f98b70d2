// SPDX-License-Identifier: GPL-2.0-only
#include "trace/probe/domain_layout.h"
#include "trace/types/member.h"

/* Sets *@missing if there is no such member. */
static __u32 offset_in(struct member parent, const char *name, bool *missing)
{
	struct member member = member_named(parent, name);

	*missing |= !member.type;
	return member.offset;
}

/* The kernel's struct iova_domain. */
static struct tree_layout kernels_tree(struct member domain,
				       struct member entry, bool *missing)
{
	return (struct tree_layout){
		.kind = RANGE_TREE_RED_BLACK,
		.root = offset_in(domain, "rbroot", missing),
		.start_pfn = offset_in(domain, "start_pfn", missing),
		.node = offset_in(entry, "node", missing),
	};
}

/* The struct ms_ranges of one of our allocators. */
static struct tree_layout our_tree(struct member ranges, bool *missing)
{
	struct member space = member_named(ranges, "space");
	struct member tree = member_named(ranges, "tree");
	struct tree_layout layout = {
		.start_pfn = offset_in(space, "start_pfn", missing),
		.nr_ranges = offset_in(space, "nr_ranges", missing),
		.nr_pages = offset_in(space, "nr_pages", missing),
	};

	if (tree.type) {
		layout.kind = RANGE_TREE_MAPLE;
		layout.root = offset_in(tree, "ma_root", missing);
		layout.array = offset_in(ranges, "array", missing);
		layout.unstored = offset_in(ranges, "unstored", missing);
	} else {
		layout.kind = RANGE_TREE_RED_BLACK;
		layout.root = offset_in(ranges, "root", missing);
		layout.node = offset_in(
			member_target(member_named(ranges, "highest")), "node",
			missing);
	}
	return layout;
}

static struct tree_layout tree_of(struct member domain, struct member entry)
{
	struct member ranges = member_named(domain, "ranges");
	bool missing = false;
	struct tree_layout layout =
		ranges.type ? our_tree(ranges, &missing) :
			      kernels_tree(domain, entry, &missing);

	layout.pfn_lo = offset_in(entry, "pfn_lo", &missing);
	layout.pfn_hi = offset_in(entry, "pfn_hi", &missing);
	return missing ? (struct tree_layout){} : layout;
}

/* A member of the first of an array of structures, one for each size class. */
static struct class_member in_each(struct member first, const char *name,
				   bool *missing)
{
	return (struct class_member){ offset_in(first, name, missing),
				      member_size(first) };
}

/* An array of struct iova_rcache. Returns a magazine. */
static struct member kernels_cache(struct member rcache,
				   struct cache_layout *layout, bool *missing)
{
	struct member cpu = member_target(member_named(rcache, "cpu_rcaches"));
	struct member magazine = member_target(member_named(cpu, "loaded"));

	layout->depot_size = in_each(rcache, "depot_size", missing);
	layout->cpus = in_each(rcache, "cpu_rcaches", missing);
	layout->magazines[0].offset = offset_in(cpu, "loaded", missing);
	layout->magazines[1].offset = offset_in(cpu, "prev", missing);
	layout->count = offset_in(magazine, "size", missing);
	return magazine;
}

/* A struct ms_cache. Returns a magazine. */
static struct member our_cache(struct member cache, struct cache_layout *layout,
			       bool *missing)
{
	struct member cpu = member_target(member_named(cache, "cpus"));
	struct member pair = member_element(member_named(cpu, "pairs"));
	struct member magazine = member_target(member_named(pair, "in_use"));

	layout->depot_size =
		in_each(member_element(member_named(cache, "depots")), "count",
			missing);
	layout->cpus.offset = offset_in(cache, "cpus", missing);
	layout->magazines[0] = in_each(pair, "in_use", missing);
	layout->magazines[1] = in_each(pair, "spare", missing);
	layout->count = offset_in(magazine, "count", missing);
	return magazine;
}

static struct cache_layout cache_of(struct member domain)
{
	struct member rcaches = member_named(domain, "rcaches");
	struct member start = rcaches.type ? rcaches :
					     member_named(domain, "cache");
	struct cache_layout layout = { .start = start.offset,
				       .start_is_pointer =
					       member_is_pointer(start) };
	struct member cache = member_target(start), magazine;
	bool missing = false;

	cache.offset = 0;
	magazine = rcaches.type ? kernels_cache(cache, &layout, &missing) :
				  our_cache(cache, &layout, &missing);
	layout.magazine_size = member_length(member_named(magazine, "pfns"));
	return missing ? (struct cache_layout){} : layout;
}

struct domain_layout domain_layout_of(struct kernel_types *types,
				      const char *alloc_function)
{
	struct type_handle function =
		kernel_types_find(types, alloc_function, BTF_KIND_FUNC);
	struct member domain = member_of_argument(function);

	return (struct domain_layout){
		.granule = member_named(domain, "granule").offset,
		.tree = tree_of(domain, member_of_result(function)),
		.cache = cache_of(domain),
	};
}
