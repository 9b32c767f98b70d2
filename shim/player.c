// SPDX-License-Identifier: GPL-2.0-only
/* A source's lib/maple_tree.c, and the calls on it that a capture's events stand for. */

#include <stdlib.h>
#include <unistd.h>

#include "shim/nodes.h"
#include "shim/player.h"

/* What the user gave with --include; see scripts/build-players. */
#include "additions.h"

#include "lib/maple_tree.c"

#include "kmod/carried/shape.h"
#include "shim/paths.h"

struct tree {
	struct maple_tree mt;
	bool is_live, is_address_space;
	/* A bulk fill keeps its state from one store to the next. */
	uint64_t bulk_stores_left, bulk_next_index;
	bool in_bulk;
	struct ma_state bulk;
};

static struct tree *trees;
static uint32_t nr_trees;
static struct progress *shared_progress;

void shim_fault(const char *what, const char *function, int line)
{
	progress_note_fault(shared_progress, what, function, line);
	_exit(EXIT_FAILURE);
}

static void start(const struct player_setup *setup, struct progress *progress)
{
	shared_progress = progress;
	nr_trees = setup->nr_trees;
	trees = calloc(nr_trees, sizeof(*trees));
	if (!trees)
		shim_fault("a lack of memory on this machine", NULL, 0);
	nodes_start(sizeof(struct maple_node), setup->node_limit,
		    setup->prefault);
	maple_tree_init();
}

static void check_status(int status)
{
	if (unlikely(status))
		shim_fault("an error from a call that cannot fail here", NULL,
			   0);
}

static void create(struct tree *tree, unsigned int flags, bool is_address_space)
{
	mt_init_flags(&tree->mt, flags | MT_FLAGS_LOCK_EXTERN);
	tree->is_live = true;
	tree->is_address_space = is_address_space;
}

static void begin_bulk(struct tree *tree, uint64_t count)
{
	MA_STATE(mas, &tree->mt, 0, 0);

	tree->bulk = mas;
	tree->in_bulk = true;
	tree->bulk_stores_left = count;
	tree->bulk_next_index = 0;
}

static void store_in_bulk(struct tree *tree, uint64_t first, uint64_t last,
			  void *entry)
{
#if HAS_BULK_MODE
	/* Here, so that it is in the first store's time, as other sources' allocating is. */
	if (!tree->bulk_next_index)
		check_status(mas_expected_entries(&tree->bulk,
						  tree->bulk_stores_left));
#endif
	tree->bulk.index = first;
	tree->bulk.last = last;
	mas_store(&tree->bulk, entry);
	check_status(mas_is_err(&tree->bulk));
	tree->bulk_stores_left = last == ULONG_MAX ? 0 :
						     tree->bulk_stores_left - 1;
	tree->bulk_next_index = last + 1;
}

static void end_bulk(struct tree *tree)
{
	mas_destroy(&tree->bulk);
	tree->in_bulk = false;
}

/* A capture that was cut or lost events may stray from what the fill promised. */
static bool continues_bulk(const struct tree *tree,
			   const struct capture_event *event)
{
	return event->kind == CAPTURE_RCU_OFF ||
	       (event->kind == CAPTURE_SET && tree->bulk_stores_left &&
		event->first >= tree->bulk_next_index);
}

/* As this source's fork would. */
static void copy(struct tree *tree, struct tree *original)
{
	if (original->in_bulk)
		end_bulk(original);
	create(tree, original->mt.ma_flags & ~MT_FLAGS_HEIGHT_MASK,
	       original->is_address_space);
#if HAS_TREE_COPY
	check_status(__mt_dup(&original->mt, &tree->mt, GFP_KERNEL));
#else
	MA_STATE(mas, &original->mt, 0, 0);
	uint64_t count = 0;
	void *entry;

	mas_for_each(&mas, entry, ULONG_MAX)
		count++;
	mt_clear_in_rcu(&tree->mt);
	begin_bulk(tree, count);
	mas_set(&mas, 0);
	mas_for_each(&mas, entry, ULONG_MAX)
		store_in_bulk(tree, mas.index, mas.last, entry);
	end_bulk(tree);
	if (mt_in_rcu(&original->mt))
		mt_set_in_rcu(&tree->mt);
#endif
}

static void destroy(struct tree *tree)
{
	/* As exit_mmap() does, since no reader is left. */
	mt_clear_in_rcu(&tree->mt);
	__mt_destroy(&tree->mt);
	tree->is_live = false;
}

/* Returns the state that made the store, which is @mas unless it was a bulk fill's. */
static __always_inline const struct ma_state *
store(struct tree *tree, const struct step *step, struct ma_state *mas)
{
	void *entry = step->event.kind == CAPTURE_CLEAR ?
			      NULL :
			      (void *)entry_of_line(step->line);

	if (unlikely(tree->in_bulk)) {
		store_in_bulk(tree, mas->index, mas->last, entry);
		return &tree->bulk;
	}
	/* mm/ preallocates for a VMA, since it cannot undo a store that fails. */
	if (entry && tree->is_address_space) {
#if PREALLOCATE_TAKES_ENTRY
		check_status(mas_preallocate(mas, entry, GFP_KERNEL));
#else
		check_status(mas_preallocate(mas, GFP_KERNEL));
#endif
		mas_store_prealloc(mas, entry);
	} else {
		check_status(mas_store_gfp(mas, entry, GFP_KERNEL));
	}
	return mas;
}

static noinline void play_other_than_store(struct tree *tree,
					   const struct capture_event *event)
{
	static const unsigned int flags[NR_CAPTURE_TREE_KINDS] = {
		[CAPTURE_TREE_VMA] = MT_FLAGS_ALLOC_RANGE | MT_FLAGS_USE_RCU,
		[CAPTURE_TREE_GAPS] = MT_FLAGS_ALLOC_RANGE,
	};

	if (event->kind == CAPTURE_NEW)
		create(tree, flags[event->tree_kind],
		       event->tree_kind == CAPTURE_TREE_VMA);
	else if (event->kind == CAPTURE_COPY)
		copy(tree, &trees[event->original]);
	else if (event->kind == CAPTURE_RCU_ON)
		mt_set_in_rcu(&tree->mt);
	else if (event->kind == CAPTURE_RCU_OFF)
		mt_clear_in_rcu(&tree->mt);
	else if (event->kind == CAPTURE_BULK)
		begin_bulk(tree, event->count);
	else if (event->kind == CAPTURE_DESTROY)
		destroy(tree);
}

/* Returns the path of a store, if @observes. */
static __always_inline int play_step(const struct step *step, bool observes)
{
	const struct capture_event *event = &step->event;
	struct tree *tree = &trees[event->tree];
	enum path_kind path = PATH_UNKNOWN;

	if (unlikely(tree->in_bulk) && !continues_bulk(tree, event))
		end_bulk(tree);
	if (is_store(step) || event->kind == CAPTURE_MAPPED) {
		MA_STATE(mas, &tree->mt, event->first, event->last);
		struct before_store before = {};
		const struct ma_state *used;

		if (observes)
			before = look_before_store(&tree->mt, event->first);
		used = store(tree, step, &mas);
		if (observes)
			path = path_taken(used, &before);
		/* The rebalance that ends a fill is in its last store's time. */
		if (unlikely(tree->in_bulk) && !tree->bulk_stores_left)
			end_bulk(tree);
	} else {
		play_other_than_store(tree, event);
	}
	rcu_barrier();
	return path;
}

static void play(const struct step *step)
{
	play_step(step, false);
}

static int play_and_observe(const struct step *step)
{
	return play_step(step, true);
}

static uint64_t finish(void)
{
	uint64_t leaked;

	for (uint32_t tree = 0; tree < nr_trees; tree++)
		if (trees[tree].is_live)
			play(&(struct step){ .event.tree = tree,
					     .event.kind = CAPTURE_DESTROY });
	leaked = node_counts.live;
	nodes_reset();
	return leaked;
}

static void visit(uint32_t tree,
		  void (*visitor)(void *context, const struct range *range),
		  void *context)
{
	MA_STATE(mas, &trees[tree].mt, 0, 0);
	void *entry;

	mas_for_each(&mas, entry, ULONG_MAX)
		visitor(context, &(struct range){ mas.index, mas.last,
						  (uintptr_t)entry });
}

static uint64_t load(uint32_t tree, uint64_t index)
{
	return (uintptr_t)mtree_load(&trees[tree].mt, index);
}

static void validate(uint32_t tree)
{
#ifdef CONFIG_DEBUG_MAPLE_TREE
	/* A bulk fill leaves its last node too small until it ends. */
	if (!trees[tree].in_bulk)
		mt_validate(&trees[tree].mt);
#endif
}

static void measure(struct ms_shape *all, uint64_t *bytes)
{
	*all = (struct ms_shape){};
	for (struct tree *tree = trees; tree < trees + nr_trees; tree++) {
		struct ms_shape shape = {};

		if (tree->is_live)
			ms_measure_shape(&tree->mt, &shape);
		all->nodes += shape.nodes;
		all->leaf_slots += shape.leaf_slots;
		all->leaf_slots_used += shape.leaf_slots_used;
		all->height = max(all->height, shape.height);
	}
	*bytes = all->nodes * sizeof(struct maple_node);
}

static uint64_t iterate(struct maple_tree *mt, uint64_t from, size_t count)
{
	MA_STATE(mas, mt, from, from);
	void *entry = NULL;

	while (count--) {
		entry = mas_find(&mas, ULONG_MAX);
		if (!entry)
			mas_set(&mas, 0);
	}
	return (uintptr_t)entry;
}

static uint64_t make_reads(uint32_t tree, enum read_kind kind,
			   const struct read *reads, size_t count)
{
	struct maple_tree *mt = &trees[tree].mt;
	/* Volatile, so that the compiler drops none of the reads. */
	volatile uint64_t found = 0;

	if (kind == READ_ITERATION)
		return iterate(mt, reads->index, count);
	for (const struct read *each = reads; each < reads + count; each++) {
		MA_STATE(mas, mt, each->index, each->index);

		if (kind == READ_LOOKUP)
			found = (uintptr_t)mas_walk(&mas);
		else if (mas_empty_area_rev(&mas, 0, each->index, each->size))
			found = NO_ROOM;
		else
			found = mas.index;
	}
	return found;
}

__attribute__((visibility("default"))) const struct player maplescope_player = {
	.start = start,
	.play = play,
	.finish = finish,
	.play_and_observe = play_and_observe,
	.visit = visit,
	.load = load,
	.validate = validate,
	.measure = measure,
	.read = make_reads,
};
