/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CAPTURE_RING_H
#define BPF_CAPTURE_RING_H

/*
 * One ring for all CPUs. A record is put in while its tree is locked, so each
 * tree's records are in order.
 */

#include "bpf/base.h"
#include "bpf/capture_record.h"

/* At a few nanoseconds each, far longer than another CPU holds the ring's lock. */
#define MAX_RETRIES (1 << 20)
/* With less room than this, the ring counts as full. */
#define RING_MARGIN 4096

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

struct capture_state capture SEC(".data.capture");

static __always_inline bool is_capturing(void)
{
	return capture.is_on && shared.running;
}

static __always_inline void count_lost(void)
{
	__sync_fetch_and_add(&capture.lost, 1);
}

/* The loader looks every few milliseconds, so nothing wakes it. */
static __always_inline bool try_to_put(void *record, __u64 size)
{
	return !bpf_ringbuf_output(&ring, record, size, BPF_RB_NO_WAKEUP);
}

struct retry {
	struct record record;
	bool is_in;
};

static long retry_once(__u32 unused, struct retry *retry)
{
	if (bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) + RING_MARGIN >
	    capture.ring_size)
		return true;
	retry->is_in = try_to_put(&retry->record, sizeof(retry->record));
	return retry->is_in;
}

/* Returns whether it found room. Global, so that it is verified once. */
__noinline int put_record(const struct record *record)
{
	struct retry retry = {};

	if (!record)
		return false;
	retry.record = *record;
	retry.record.lost = capture.lost;
	if (try_to_put(&retry.record, sizeof(retry.record)))
		return true;
	/* A breakpoint's handler counts as an NMI, for which the ring's lock is only tried. */
	bpf_loop(MAX_RETRIES, retry_once, &retry, 0);
	if (!retry.is_in)
		count_lost();
	return retry.is_in;
}

#define PUT(...)                                         \
	({                                               \
		struct record record_ = { __VA_ARGS__ }; \
		put_record(&record_);                    \
	})

#endif
