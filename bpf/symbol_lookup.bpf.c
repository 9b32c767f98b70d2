// SPDX-License-Identifier: GPL-2.0-only
/* Asks the kernel about one symbol at a time. The loader runs these itself. */

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

char LICENSE[] SEC("license") = "GPL";

__u64 address;
/* A name, or "name+0xOFFSET/0xSIZE". */
char text[600];

/* Leaves 0 for a name that it lacks, and for whom /proc/kallsyms hides addresses. */
SEC("syscall")
int find_address(void *ctx)
{
	__u64 found = 0;

	bpf_kallsyms_lookup_name(text, sizeof(text), 0, &found);
	address = found;
	return 0;
}

SEC("syscall")
int describe_address(void *ctx)
{
	BPF_SNPRINTF(text, sizeof(text), "%pS", address);
	return 0;
}
