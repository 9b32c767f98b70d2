/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_DOMAIN_MAPS_H
#define TRACE_PROBE_DOMAIN_MAPS_H

/* The maps about IOVA domains, which all of a session's objects share. */

#include "trace/probe/object.h"

struct held_entry {
	struct held_key key;
	struct held_range range;
};

/*
 * Before the load: gives @object the session's maps, which are made for the first
 * that has them. Without --stacks and --slow there are none.
 */
int domain_maps_share(struct object *object, struct error *err);
void domain_maps_close(struct domain_maps *maps);

/* The domains that have been seen, from number 1 on. */
const struct domain *domain_maps_domains(const struct session *session,
					 size_t *count);
/* Empties the table of held ranges, into an array that the caller frees. */
struct held_entry *domain_maps_take_held(const struct session *session,
					 size_t *count);
/* While nothing is counted: forgets all domains. */
void domain_maps_clear(const struct session *session);

#endif
