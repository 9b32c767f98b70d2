// SPDX-License-Identifier: GPL-2.0-only
/* The engine's maple tree, for workloads that know none of its types. */

#include <linux/cleanup.h>

#include "kmod/engine/this_engine.h"
#include "kmod/tree_steps.h"

/* One task uses it at a time. The lock is for the tree's own assertions. */
struct ms_tree {
	struct maple_tree mt;
	unsigned int flags;
};

static struct ms_tree *allocate_tree(unsigned int flags)
{
	struct ms_tree *tree = kzalloc(sizeof(*tree), GFP_KERNEL);

	if (!tree)
		return NULL;
	tree->flags = flags;
	mt_init_flags(&tree->mt,
		      MT_FLAGS_ALLOC_RANGE |
			      (flags & MS_TREE_RCU ? MT_FLAGS_USE_RCU : 0) |
			      (flags & MS_TREE_EXTERNAL ? MT_FLAGS_LOCK_EXTERN :
							  0));
	return tree;
}

static struct ms_tree *tree_create(unsigned int flags)
{
	struct ms_tree *tree = allocate_tree(flags);

	if (tree)
		ms_report_step(MS_TREE_CREATED, &tree->mt,
			       (unsigned long)MS_ENGINE_NAME, 0, 0);
	return tree;
}

/* Evaluates @expression under the tree's own lock, if it uses that. */
/* clang-format off */
#define locked(tree, expression) ({					\
	bool internal_ = !((tree)->flags & MS_TREE_EXTERNAL);		\
	typeof(expression) result_;					\
									\
	if (internal_) {						\
		mtree_lock(&(tree)->mt);				\
		result_ = (expression);					\
		mtree_unlock(&(tree)->mt);				\
	} else {							\
		result_ = (expression);					\
	}								\
	result_;							\
})
/* clang-format on */

static void tree_destroy(struct ms_tree *tree)
{
	ms_report_step(MS_TREE_DESTROYED, &tree->mt, 0, 0, 0);
	if (tree->flags & MS_TREE_EXTERNAL)
		__mt_destroy(&tree->mt);
	else
		mtree_destroy(&tree->mt);
	kfree(tree);
}

static struct ms_tree *tree_clone(struct ms_tree *tree)
{
	struct ms_tree *clone = allocate_tree(tree->flags);

	if (!clone)
		return NULL;
	/* It allocates with both trees locked. */
	if (mtree_dup(&tree->mt, &clone->mt, GFP_ATOMIC | __GFP_NOWARN)) {
		tree_destroy(clone);
		return NULL;
	}
	ms_report_step(MS_TREE_CLONED, &clone->mt, (unsigned long)&tree->mt, 0,
		       0);
	return clone;
}

static int tree_store(struct ms_tree *tree, unsigned long first,
		      unsigned long last, unsigned long entry)
{
	MA_STATE(mas, &tree->mt, first, last);
	int error = locked(
		tree, mas_store_gfp(&mas, entry ? xa_mk_value(entry) : NULL,
				    GFP_KERNEL));

	if (error)
		return error;
	ms_report_step(entry ? MS_TREE_SET : MS_TREE_CLEARED, &tree->mt, first,
		       last, ms_path_of(mas.store_type));
	return ms_path_of(mas.store_type);
}

static unsigned long tree_load(struct ms_tree *tree, unsigned long index,
			       struct ms_range *range)
{
	MA_STATE(mas, &tree->mt, index, index);
	void *entry = locked(tree, mas_walk(&mas));

	*range = (struct ms_range){ mas.index, mas.last };
	return xa_to_value(entry);
}

/* As fork did before __mt_dup(): the writer stays where its last store left it. */
static int copy_ranges(struct ma_state *writer, struct ma_state *reader,
		       u64 paths[NR_STORE_PATHS])
{
	void *entry;

	mas_for_each(reader, entry, ULONG_MAX) {
		writer->index = reader->index;
		writer->last = reader->last;
		mas_store(writer, entry);
		if (mas_is_err(writer)) {
			mas_destroy(writer);
			return -ENOMEM;
		}
		paths[ms_path_of(writer->store_type)]++;
		ms_report_step(MS_TREE_SET, writer->tree, reader->index,
			       reader->last, ms_path_of(writer->store_type));
	}
	return 0;
}

static int tree_copy(struct ms_tree *to, struct ms_tree *from,
		     u64 paths[NR_STORE_PATHS])
{
	MA_STATE(writer, &to->mt, 0, 0);
	MA_STATE(reader, &from->mt, 0, 0);

	guard(rcu)();
	return locked(to, copy_ranges(&writer, &reader, paths));
}

static unsigned int tree_height(struct ms_tree *tree)
{
	return mt_height(&tree->mt);
}

void ms_tree_measure(struct ms_tree *tree, struct ms_shape *shape)
{
	(void)locked(tree, (ms_this_engine_measure(&tree->mt, shape), 0));
}

const struct ms_tree_ops ms_tree_ops = {
	.create = tree_create,
	.clone = tree_clone,
	.destroy = tree_destroy,
	.store = tree_store,
	.load = tree_load,
	.copy = tree_copy,
	.height = tree_height,
};
