/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef OPS_ROWS_H
#define OPS_ROWS_H

/* The operations by name, for this folder only. */

#include "ops/ops.h"

/* The table of operations: X(name) is name_operation, in name.c. */
#define OPERATIONS(X)      \
	X(store)           \
	X(gap_search)      \
	X(dup_mmap)        \
	X(exit_mmap)       \
	X(mmap_lock)       \
	X(alloc_iova)      \
	X(alloc_iova_fast) \
	X(free_iova)

#define DECLARE_OPERATION(name) extern const struct operation name##_operation;
OPERATIONS(DECLARE_OPERATION)

/* What the operations on a whole address space share; see dup_mmap.c. */
extern const struct op_path outcome_paths[];
const char *describe_address_space(struct session *session,
				   const uint64_t *args);

/* What the IOVA operations share; see alloc_iova.c. */
extern const struct op_total iova_total;
extern const struct op_sources iova_sources;
const char *describe_iova_domain(struct session *session, const uint64_t *args);
const char *describe_iova_request(struct session *session,
				  const uint64_t *args);

#endif
