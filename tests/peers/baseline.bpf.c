// SPDX-License-Identifier: GPL-2.0-only
/* The least that any tracer can do. */

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

char LICENSE[] SEC("license") = "GPL";

SEC("fentry")
int floor_entry(void *ctx)
{
	bpf_ktime_get_ns();
	return 0;
}

SEC("fexit")
int floor_exit(void *ctx)
{
	bpf_ktime_get_ns();
	return 0;
}

SEC("raw_tp/ma_write")
int empty_write(void *ctx)
{
	return 0;
}

SEC("raw_tp/ma_op")
int empty_op(void *ctx)
{
	return 0;
}
