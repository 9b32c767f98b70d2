/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_DOMAINS_H
#define TRACE_DOMAINS_H

/* Reports on IOVA domains, with their devices and the wait for their locks. */

#include "trace/calls.h"

struct domain_watch {
	struct call_probe
		*waits; /* one for each function that a waiter may be in */
	bool measured;
	struct error why_no_waits;
	struct object namer;
	/* Domain n's address is at n - 1. No recording holds these. */
	uint64_t *addresses;
	size_t count;
};

/* What cannot be attached is only left out of the reports. */
void domains_attach(struct domain_watch *watch, const struct probe *iova);
void domains_close(struct domain_watch *watch);

uint64_t domains_number(struct domain_watch *watch, uint64_t address);
void domains_read(struct domain_watch *watch, const struct probe *iova,
		  struct recording *rec);

#endif
