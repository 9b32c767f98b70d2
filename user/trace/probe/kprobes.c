// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "trace/probe/kprobes.h"

#define CALLS_AT_ONCE 4096

/* struct bpf_link_info as of 6.7, which is newer than the oldest headers we build with. */
struct link_info {
	__u32 type, id, prog_id;
	union {
		struct {
			__aligned_u64 addresses;
			__u32 count, flags;
			__u64 missed;
		} multi;
		struct {
			__u32 type, padding;
			__aligned_u64 name;
			__u32 name_size, offset;
			__u64 address, missed;
		} perf;
	};
};

/* Leaves @info as it was if the kernel does not answer. */
static void read_link(const struct bpf_link *link, struct link_info *info)
{
	__u32 size = sizeof(*info);

	bpf_obj_get_info_by_fd(bpf_link__fd(link), info, &size);
}

enum kprobe_kind kprobe_choose(const struct kernel_features *kernel,
			       bool preemptible)
{
	if (!kernel->kprobe_multi)
		return KPROBE_PERF;
	if (!kernel->return_pool)
		return KPROBE_MULTI;
	return preemptible ? KPROBE_MULTI_RETURN : KPROBE_PERF;
}

bool kprobes_exist(enum kprobe_kind kind)
{
	return kind == KPROBE_MULTI ||
	       !access("/sys/bus/event_source/devices/kprobe", F_OK);
}

static bool is_multi(enum kprobe_kind kind, bool at_return)
{
	return kind == KPROBE_MULTI ||
	       (kind == KPROBE_MULTI_RETURN && at_return);
}

void kprobe_prepare(enum kprobe_kind kind, struct bpf_program *program,
		    bool at_return)
{
	if (is_multi(kind, at_return))
		bpf_program__set_expected_attach_type(program,
						      BPF_TRACE_KPROBE_MULTI);
}

struct bpf_link *kprobe_attach_multi(struct bpf_program *program,
				     struct bpf_kprobe_multi_opts *options)
{
	/*
	 * No program reads these. But without them 6.18 oopses when anything reads the
	 * link's file in /proc/PID/fdinfo.
	 */
	__u64 *cookies = xcalloc(options->cnt, sizeof(*cookies));
	struct bpf_link *link;

	options->cookies = cookies;
	link = bpf_program__attach_kprobe_multi_opts(program, NULL, options);
	options->cookies = NULL;
	free(cookies);
	return link;
}

static struct bpf_link *attach_by_name(enum kprobe_kind kind,
				       struct bpf_program *program,
				       const char *function, bool at_return)
{
	LIBBPF_OPTS(bpf_kprobe_multi_opts, options, .syms = &function, .cnt = 1,
		    .retprobe = at_return);

	if (is_multi(kind, at_return))
		return kprobe_attach_multi(program, &options);
	return bpf_program__attach_kprobe(program, at_return, function);
}

struct bpf_link *kprobe_attach_entry(enum kprobe_kind kind,
				     struct bpf_program *program,
				     const char *function)
{
	return attach_by_name(kind, program, function, false);
}

/* 0 where the kernel hides its addresses. */
static uint64_t probed_address(enum kprobe_kind kind,
			       const struct bpf_link *entry)
{
	uint64_t address = 0;
	struct link_info info = {};

	if (is_multi(kind, false)) {
		info.multi.addresses = (uintptr_t)&address;
		info.multi.count = 1;
	}
	read_link(entry, &info);
	return is_multi(kind, false) ? address : info.perf.address;
}

/*
 * Until 6.14 a link can follow two calls for each CPU and each address in its
 * list. So there the list names the one function as often as that takes.
 */
static struct bpf_link *attach_return_at(enum kprobe_kind kind,
					 struct bpf_program *program,
					 uint64_t address)
{
	size_t repeats = MAX(CALLS_AT_ONCE / 2 / libbpf_num_possible_cpus(), 4);
	size_t count = kind == KPROBE_MULTI_RETURN ? repeats : 1;
	unsigned long *addresses = xcalloc(count, sizeof(*addresses));
	LIBBPF_OPTS(bpf_kprobe_multi_opts, options, .addrs = addresses,
		    .cnt = count, .retprobe = true);
	struct bpf_link *link;

	for (size_t i = 0; i < count; i++)
		addresses[i] = address;
	link = kprobe_attach_multi(program, &options);
	free(addresses);
	return link;
}

/* By name, the kernel would go through all its symbols again. */
struct bpf_link *kprobe_attach_return(enum kprobe_kind kind,
				      struct bpf_program *program,
				      const char *function,
				      const struct bpf_link *entry)
{
	uint64_t address = is_multi(kind, true) ? probed_address(kind, entry) :
						  0;

	return address ? attach_return_at(kind, program, address) :
			 attach_by_name(kind, program, function, true);
}

uint64_t kprobe_missed(enum kprobe_kind kind, const struct bpf_link *link,
		       bool at_return)
{
	struct link_info info = {};

	read_link(link, &info);
	return is_multi(kind, at_return) ? info.multi.missed : info.perf.missed;
}
