/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_DOMAIN_LIFE_H
#define TRACE_PROBE_DOMAIN_LIFE_H

/* Follows IOVA domains outside their timed calls; see bpf/domain_life.bpf.c. */

#include "trace/probe/probe.h"

/* It follows no allocator yet. If it cannot load its programs, it never will. */
struct domain_life *domain_life_create(struct session *session, bool by_kprobe);
void domain_life_close(struct domain_life *life);

/*
 * These return whether they could attach: to the running kernel's own allocator, and
 * to those in a module whose functions' names start with @prefixes.
 */
bool domain_life_follow_kernel(struct domain_life *life);
bool domain_life_follow_module(struct domain_life *life,
			       const char *const *prefixes, size_t count);

/* The calls that the kernel has withheld from the programs so far. */
struct missed_calls {
	uint64_t frees, ends;
};

struct missed_calls domain_life_missed(const struct domain_life *life);

/* Has the programs read what a domain holds now. It must not have been freed. */
void domain_life_take_census(const struct domain_life *life, __u32 number);

#endif
