// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <string.h>

#include "ops/activities.h"
#include "ops/rows.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

const char *const realm_names[NR_REALMS] = {
	[REALM_TREE] = "tree",
	[REALM_KERNEL] = "kernel",
	[REALM_USER] = "user",
	[REALM_PROBE] = "probe",
};

/*
 * A function that is not listed takes its caller's activity. So the lists have those
 * that are called from outside the tree's code, and those that a tail call may leave
 * with no such caller on the stack. The first activity that matches has the function.
 */
const struct activity activities[NR_ACTIVITIES] = {
	[ACTIVITY_STORE] = { .name = "store",
			     .title = "storing",
			     .realm = REALM_TREE,
			     .tree_functions = NAMES(
				     "mas_wr_store_entry", "mas_wr_append",
				     "mas_wr_slot_store", "mas_wr_node_store",
				     "mas_wr_bnode", "mas_wr_split*",
				     "mas_wr_rebalance", "mas_wr_spanning_*",
				     "mas_wr_modify", "mas_store_root",
				     "mas_new_root", "mas_root_expand",
				     "mas_store_b_node", "mas_commit_b_node",
				     "mas_split", "mas_rebalance",
				     "mas_spanning_rebalance",
				     "mas_wmb_replace", "mas_update_gap",
				     "mas_parent_gap"),
			     .paths_of = &store_operation },
	[ACTIVITY_PREPARE] = { .name = "prepare",
			       .title = "preparing stores",
			       .realm = REALM_TREE,
			       .tree_functions =
				       NAMES("mas_wr_*", "mas_store*",
					     "mas_prealloc*", "mas_insert",
					     "mas_erase", "mas_alloc_*",
					     "mas_node_count*",
					     "mas_expected_entries",
					     "mas_nomem*", "mas_destroy*",
					     "mtree_store*", "mtree_insert*",
					     "mtree_erase", "mtree_alloc_*") },
	[ACTIVITY_NODES] = { .name = "nodes",
			     .title = "node allocation",
			     .realm = REALM_TREE,
			     .tree_functions =
				     NAMES("mt_free_rcu", "ma_free_rcu"),
			     .entries = NAMES(
				     "kmem_cache_free", "kmem_cache_free_bulk",
				     "kmem_cache_alloc_noprof", "kfree",
				     "call_rcu", "kvfree_call_rcu"),
			     .neighbours = NAMES(
				     "*kmem_cache_alloc*", "*kmem_cache_free*",
				     "kmem_cache_*_sheaf", "*slab_alloc*",
				     "*slab_free*", "kfree", "*kfree_rcu_sheaf",
				     "*call_rcu*") },
	[ACTIVITY_LOOKUP] = { .name = "lookup",
			      .title = "lookup",
			      .realm = REALM_TREE,
			      .tree_functions = NAMES("mas_walk", "mtree_load",
						      "mt_find*",
						      "mtree_range_walk",
						      "mtree_lookup_walk") },
	[ACTIVITY_ITERATE] = { .name = "iterate",
			       .title = "iteration",
			       .realm = REALM_TREE,
			       .tree_functions = NAMES(
				       "mas_next*", "mas_prev*", "mas_find*",
				       "mt_next", "mt_prev", "mas_pause") },
	[ACTIVITY_GAP_SEARCH] = { .name = "gap_search",
				  .title = "the gap search",
				  .realm = REALM_TREE,
				  .tree_functions = NAMES("mas_empty_area*",
							  "mas_*awalk") },
	[ACTIVITY_DUP] = { .name = "dup",
			   .title = "copying trees",
			   .realm = REALM_TREE,
			   .tree_functions = NAMES("__mt_dup", "mtree_dup",
						   "mas_dup_*") },
	[ACTIVITY_DESTROY] = { .name = "destroy",
			       .title = "destroying trees",
			       .realm = REALM_TREE,
			       .tree_functions = NAMES(
				       "__mt_destroy", "mtree_destroy",
				       "mt_destroy_walk", "mt_free_walk") },
	[ACTIVITY_OTHER_TREE] = { .name = "other_tree",
				  .title = "unrecognised tree code",
				  .realm = REALM_TREE },
	[ACTIVITY_IOVA] = { .name = "iova",
			    .title = "the IOVA allocator",
			    .realm = REALM_KERNEL,
			    .entries = NAMES("alloc_iova", "alloc_iova_fast",
					     "free_iova", "free_iova_fast",
					     "__free_iova", "find_iova",
					     "iova_depot_work_func") },
	[ACTIVITY_OTHER_KERNEL] = { .name = "other_kernel",
				    .title = "the rest of the kernel",
				    .realm = REALM_KERNEL },
	[ACTIVITY_USER] = { .name = "user",
			    .title = "user space",
			    .realm = REALM_USER },
	/* The globs are of the tracepoints' code, which is compiled with the tree's. */
	[ACTIVITY_PROBE] = { .name = "probe",
			     .title = "the probes",
			     .realm = REALM_PROBE,
			     .tree_functions = NAMES("__traceiter_*",
						     "__probestub_*",
						     "__bpf_trace_*",
						     "perf_trace_*", "trace_*"),
			     .entries =
				     NAMES(/* Tracepoints */
					   "bpf_trace_run1", "bpf_trace_run2",
					   "bpf_trace_run3", "bpf_trace_run4",
					   "bpf_trace_run5", "bpf_trace_run6",
					   "trace_call_bpf",
					   "__mmap_lock_do_trace_start_locking",
					   "__mmap_lock_do_trace_acquire_returned",
					   /* fentry */
					   "__bpf_prog_enter_recur",
					   "__bpf_prog_exit_recur",
					   "__bpf_tramp_enter",
					   "__bpf_tramp_exit",
					   /* Kprobes */
					   "kprobe_ftrace_handler",
					   "optimized_callback",
					   "arch_ftrace_ops_list_func",
					   "fprobe_handler",
					   "ftrace_graph_func",
					   "ftrace_return_to_handler",
					   "arch_rethook_trampoline_callback") },
};

const struct activity *activity_named(const char *name)
{
	for_each_in(activity, activities, NR_ACTIVITIES)
		if (!strcmp(activity->name, name))
			return activity;
	return NULL;
}

const char *activity_title(const char *name)
{
	return activity_named(name) ? activity_named(name)->title : name;
}

bool matches_any(const char *name, const char *const *globs)
{
	for (; globs && *globs; globs++)
		if (!fnmatch(*globs, name, 0))
			return true;
	return false;
}

enum activity_id activity_of_tree_function(const char *function)
{
	for (enum activity_id id = 0; id < NR_ACTIVITIES; id++)
		if (matches_any(function, activities[id].tree_functions))
			return id;
	return ACTIVITY_OTHER_TREE;
}
