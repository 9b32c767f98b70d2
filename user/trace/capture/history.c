// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trace/arch/arch.h"
#include "trace/capture/history.h"
#include "trace/capture/live_trees.h"
#include "trace/capture/transcript.h"

struct history {
	struct capture_request *request;
	struct capture_summary *summary; /* the request's */
	struct history_rules rules;
	struct live_trees trees;
	LIST_HEAD(, live_tree) holders; /* the trees that hold a store back */
	uint32_t ring_losses; /* that have been written */
};

struct history *history_begin(struct capture_request *request,
			      const struct capture_origin *origin,
			      struct history_rules rules)
{
	struct history *history = xcalloc(1, sizeof(*history));

	*history = (struct history){ .request = request,
				     .summary = &request->summary,
				     .rules = rules };
	transcript_begin(request, origin);
	return history;
}

/* After a loss from another cause, a wrong count would not show an unseen store. */
static bool is_checking_vma_counts(const struct history *history)
{
	return history->rules.checks_vma_counts && !history->summary->lost &&
	       !history->summary->skipped;
}

static void update_vmas(struct live_tree *tree,
			const struct capture_event *event)
{
	bool is_vma = event->kind == CAPTURE_SET ||
		      event->kind == CAPTURE_MAPPED;

	if (is_vma || event->kind == CAPTURE_CLEAR)
		contents_store(&tree->vmas,
			       (struct range){ event->first, event->last,
					       .entry = is_vma });
}

static void write_event(struct history *history, struct live_tree *tree,
			struct capture_event event)
{
	event.tree = tree->number;
	if (is_checking_vma_counts(history) && !tree->belongs_to_job)
		update_vmas(tree, &event);
	if (tree->fate == TREE_IS_WRITTEN)
		transcript_add(history->request, &event);
}

#define WRITE(history, tree, ...)  \
	write_event(history, tree, \
		    (struct capture_event){ .kind = __VA_ARGS__ })

static void end_bulk(struct history *history, struct live_tree *tree)
{
	if (tree->bulk_left)
		WRITE(history, tree, CAPTURE_BULK_END);
	tree->bulk_left = 0;
}

static void set_mode(struct history *history, struct live_tree *tree,
		     bool in_rcu)
{
	if (tree->in_rcu != in_rcu)
		WRITE(history, tree, in_rcu ? CAPTURE_RCU_ON : CAPTURE_RCU_OFF);
	tree->in_rcu = in_rcu;
}

static bool is_kernel_address(uint64_t index)
{
	return index >= arch.first_kernel_address && index != UINT64_MAX;
}

/* Returns whether the store is written. Its tree ends at the first with a kernel address. */
static bool check_indices(struct history *history, struct live_tree *tree,
			  const struct record *store)
{
	if (tree->fate == TREE_IS_WRITTEN && (is_kernel_address(store->first) ||
					      is_kernel_address(store->last))) {
		WRITE(history, tree, CAPTURE_DESTROY);
		tree->fate = TREE_HAS_KERNEL_INDICES;
	}
	history->summary->to_kernel_addresses += tree->fate ==
						 TREE_HAS_KERNEL_INDICES;
	return tree->fate == TREE_IS_WRITTEN;
}

static void write_store(struct history *history, struct live_tree *tree,
			const struct record *store)
{
	if (!check_indices(history, tree, store))
		return;
	if (!(store->flags & RECORD_BY_FORK))
		end_bulk(history, tree);
	set_mode(history, tree, store->flags & RECORD_IN_RCU);
	WRITE(history, tree,
	      store->flags & RECORD_IS_SET ? CAPTURE_SET : CAPTURE_CLEAR,
	      .first = store->first, .last = store->last,
	      .path = MIN(store->path, PATH_UNKNOWN));
	if (tree->bulk_left == 1)
		end_bulk(history, tree);
	else if (tree->bulk_left)
		tree->bulk_left--;
}

/* A tracepoint's store is held until the tree's next event, which may name its path. */
static void release_store(struct history *history, struct live_tree *tree)
{
	if (!tree->is_holding)
		return;
	tree->is_holding = false;
	LIST_REMOVE(tree, holders);
	write_store(history, tree, &tree->held);
}

static void release_all_stores(struct history *history)
{
	while (!LIST_EMPTY(&history->holders))
		release_store(history, LIST_FIRST(&history->holders));
}

static void hold_store(struct history *history, struct live_tree *tree,
		       const struct record *store)
{
	release_store(history, tree);
	tree->held = *store;
	tree->is_holding = true;
	LIST_INSERT_HEAD(&history->holders, tree, holders);
}

/* A NULL store widens its range on the way. */
static bool is_same_store(const struct record *earlier,
			  const struct record *later)
{
	if (later->flags & RECORD_HAS_ENTRY &&
	    (earlier->flags ^ later->flags) & RECORD_IS_SET)
		return false;
	if (earlier->flags & RECORD_IS_SET)
		return later->first == earlier->first &&
		       later->last == earlier->last;
	return later->first <= earlier->first && later->last >= earlier->last;
}

static bool continues_held_store(const struct live_tree *tree,
				 const struct record *record)
{
	return tree->is_holding && is_same_store(&tree->held, record);
}

static void on_announced(struct history *history, struct live_tree *tree,
			 const struct record *record)
{
	tree->announced = *record;
	if (!continues_held_store(tree, record))
		release_store(history, tree);
	/* With no event after it, mas_wr_bnode() has taken none of today's paths. */
	else if (history->rules.every_store_is_entered)
		tree->held.path = PATH_UNKNOWN;
}

static void on_path(struct history *history, struct live_tree *tree,
		    const struct record *record)
{
	struct record store = *record;

	if (continues_held_store(tree, record)) {
		tree->held.path = record->path;
		release_store(history, tree);
	} else if (!history->rules.every_store_is_entered) {
		release_store(history, tree);
		/* Only a rebalance has no event with its entry, and that is how munmap does it. */
		if (tree->announced.tree &&
		    is_same_store(&tree->announced, record))
			store.flags |= tree->announced.flags & RECORD_IS_SET;
		write_store(history, tree, &store);
	}
	tree->announced.tree = 0;
}

static void on_mapped(struct history *history, struct live_tree *tree,
		      const struct record *record)
{
	if (check_indices(history, tree, record))
		WRITE(history, tree,
		      tree->has_one_vma ? CAPTURE_SET : CAPTURE_MAPPED,
		      .first = record->first, .last = record->last,
		      .path = PATH_UNKNOWN);
}

/* Before 6.8 fork takes the tree out of RCU mode, and then prepares for its entries. */
static void on_bulk(struct history *history, struct live_tree *tree,
		    const struct record *record)
{
	set_mode(history, tree, record->flags & RECORD_IN_RCU);
	tree->bulk_left = record->count;
	if (record->count)
		WRITE(history, tree, CAPTURE_BULK, .count = record->count);
}

static void end_tree(struct history *history, struct live_tree *tree)
{
	release_store(history, tree);
	end_bulk(history, tree);
	WRITE(history, tree, CAPTURE_DESTROY);
	live_trees_remove(&history->trees, tree);
}

static void begin_address_space(struct history *history,
				const struct record *record)
{
	struct live_tree *tree = live_trees_add(&history->trees, record->tree);

	tree->in_rcu = true;
	if (record->type == RECORD_SNAPSHOT) {
		/* So a program that --comm meets at the end of its exec is exact. */
		tree->has_one_vma = record->count == 1;
		history->summary->approximate_trees += !tree->has_one_vma;
	}
	WRITE(history, tree, CAPTURE_NEW, .tree_kind = CAPTURE_TREE_VMA);
}

static void name_engine(struct history *history, struct live_tree *tree,
			const struct job_record *job)
{
	const char *wanted = history->rules.engine;
	char comment[MS_NAME_SIZE + 64];

	tree->belongs_to_job = true;
	if (wanted && strncmp(wanted, job->engine, MS_NAME_SIZE) != 0) {
		tree->fate = TREE_IS_UNWANTED;
		return;
	}
	snprintf(comment, sizeof(comment), "tree %u belongs to engine %.*s",
		 tree->number, MS_NAME_SIZE, job->engine);
	transcript_comment(history->request, comment);
}

static void begin_other_tree(struct history *history,
			     const struct record *record)
{
	struct live_tree *tree = live_trees_add(&history->trees, record->tree);

	if (record->flags & RECORD_BY_JOB)
		name_engine(history, tree, (const struct job_record *)record);
	WRITE(history, tree, CAPTURE_NEW,
	      .tree_kind = record->flags & RECORD_TRACKS_GAPS ?
				   CAPTURE_TREE_GAPS :
				   CAPTURE_TREE_PLAIN);
}

static void begin_copy(struct history *history, const struct record *record)
{
	struct live_tree *original =
		live_trees_find(&history->trees, record->original);
	struct live_tree *tree;

	if (!original)
		return;
	release_store(history, original);
	end_bulk(history, original);
	tree = live_trees_add(&history->trees, record->tree);
	tree->fate = original->fate;
	tree->belongs_to_job = original->belongs_to_job;
	tree->in_rcu = original->in_rcu;
	if (is_checking_vma_counts(history))
		contents_copy(&tree->vmas, &original->vmas);
	tree->surplus_vmas = original->surplus_vmas;
	WRITE(history, tree, CAPTURE_COPY, .original = original->number);
}

static void begin_tree(struct history *history, const struct record *record)
{
	if (record->type == RECORD_COPY)
		begin_copy(history, record);
	else if (record->type == RECORD_NEW_OTHER)
		begin_other_tree(history, record);
	else
		begin_address_space(history, record);
}

static void write_loss(struct history *history, uint64_t count)
{
	transcript_add(history->request,
		       &(struct capture_event){ .kind = CAPTURE_LOST,
						.count = count });
}

/* A difference that shrinks is no new loss: a later store has covered a stale range. */
static void check_vma_count(struct history *history, struct live_tree *tree,
			    uint64_t kernel_count)
{
	int64_t surplus, unseen;

	release_store(history, tree);
	if (!is_checking_vma_counts(history))
		return;
	surplus = (int64_t)(tree->vmas.nr_ranges - kernel_count);
	unseen = llabs(surplus) - llabs(tree->surplus_vmas);
	tree->surplus_vmas = surplus;
	if (unseen <= 0)
		return;
	transcript_comment(
		history->request,
		"the kernel changed a mapping with no event, shortly before this");
	write_loss(history, unseen);
	if (!history->summary->is_full)
		history->summary->unseen += unseen;
}

static void continue_tree(struct history *history, struct live_tree *tree,
			  const struct record *record)
{
	switch (record->type) {
	case RECORD_MAPPED:
		on_mapped(history, tree, record);
		break;
	case RECORD_BULK:
		on_bulk(history, tree, record);
		break;
	case RECORD_ENTERED:
		hold_store(history, tree, record);
		break;
	case RECORD_ANNOUNCED:
		on_announced(history, tree, record);
		break;
	case RECORD_PATH:
		on_path(history, tree, record);
		break;
	case RECORD_STORE:
		release_store(history, tree);
		write_store(history, tree, record);
		break;
	case RECORD_VMA_COUNT:
		check_vma_count(history, tree, record->count);
		break;
	default:
		end_tree(history, tree);
	}
}

static void note_ring_losses(struct history *history, uint32_t total)
{
	/* A record may be overtaken by one that was made after it. */
	int32_t more = (int32_t)(total - history->ring_losses);

	if (more <= 0)
		return;
	history->ring_losses = total;
	release_all_stores(history);
	write_loss(history, more);
	if (!history->summary->is_full)
		history->summary->lost += more;
}

void history_add(struct history *history, const struct record *record)
{
	struct live_tree *tree = live_trees_find(&history->trees, record->tree);

	note_ring_losses(history, record->lost);
	/* The source sees a job's stores too, if they are to the kernel's own tree. */
	if (tree && tree->belongs_to_job && !(record->flags & RECORD_BY_JOB) &&
	    (record->type == RECORD_NEW_OTHER ||
	     record->type > RECORD_SNAPSHOT))
		return;
	if (record->type <= RECORD_SNAPSHOT) {
		if (tree)
			end_tree(history, tree);
		begin_tree(history, record);
	} else if (tree) {
		continue_tree(history, tree, record);
	} else {
		history->summary->to_partly_seen_trees += record->type ==
							  RECORD_PATH;
		history->summary->to_earlier_trees += record->type ==
						      RECORD_STORE;
	}
}

/* Stores stay held: one whose task is preempted has yet to give its path. */
void history_add_skipped(struct history *history, uint64_t count)
{
	transcript_comment(
		history->request,
		"the kernel skipped a probe, for some task, shortly before this");
	write_loss(history, count);
	if (!history->summary->is_full)
		history->summary->skipped += count;
}

void history_end(struct history *history, uint32_t ring_losses)
{
	release_all_stores(history);
	note_ring_losses(history, ring_losses);
	live_trees_free(&history->trees);
	free(history);
}
