/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_HOLDERS_H
#define TRACE_HOLDERS_H

/* Adds up the IOVA ranges that were still held at the end, by the stack that took them. */

#include "trace/probe/probe.h"

struct found_holder {
	struct iova_domain_report *domain;
	uint64_t stack_hash;
	struct holder holder; /* with no stack or function yet */
};

/* For the domains that @rec has. The caller frees the array. */
struct found_holder *holders_find(const struct session *session,
				  struct recording *rec, size_t *count);

#endif
