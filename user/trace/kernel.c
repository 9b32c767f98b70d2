// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <unistd.h>

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "trace/kernel.h"
#include "trace/types/kernel_types.h"

#define USE_A_GUEST "or trace a stock kernel with 'maplescope vm'"

static bool has_capability(cap_value_t capability)
{
	cap_t sets = must(cap_get_proc());
	cap_flag_value_t value = CAP_CLEAR;

	cap_get_flag(sets, capability, CAP_EFFECTIVE, &value);
	cap_free(sets);
	return value == CAP_SET;
}

/* libbpf's own test depends on the wording of the verifier's refusal. */
static bool may_read_kernel(void)
{
	static const struct bpf_insn read_nothing[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_X,
		  .dst_reg = BPF_REG_1,
		  .src_reg = BPF_REG_10 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_1, .imm = -8 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K,
		  .dst_reg = BPF_REG_2,
		  .imm = 8 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_3 },
		{ .code = BPF_JMP | BPF_CALL,
		  .imm = BPF_FUNC_probe_read_kernel },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL",
			       read_nothing, ARRAY_SIZE(read_nothing), NULL);

	return fd >= 0 && !close(fd);
}

static int check_access(struct error *err)
{
	if (!has_capability(CAP_SYS_ADMIN) &&
	    !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return fail(
			err,
			"run it as root (sudo), or with CAP_BPF and CAP_PERFMON",
			"no privilege to trace the kernel");
	if (libbpf_probe_bpf_prog_type(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL) <= 0)
		return fail(
			err,
			"run it as root outside any container or user namespace, on a kernel with CONFIG_BPF_EVENTS, " USE_A_GUEST,
			"the kernel refuses BPF tracing programs, even with this privilege");
	/* Lockdown withdraws this helper, and securityfs may not be mounted. */
	if (!may_read_kernel())
		return fail(
			err,
			"boot with lockdown=integrity or none, " USE_A_GUEST,
			"kernel lockdown (confidentiality mode) forbids reading kernel memory");
	return 0;
}

static bool has_type(const struct type_index *btf, const char *name, __u32 kind)
{
	return type_index_find(btf, name, kind, 0);
}

static bool has_member(const struct type_index *btf, const char *structure,
		       const char *name)
{
	const struct btf_type *type = type_index_type(
		btf, type_index_find(btf, structure, BTF_KIND_STRUCT, 0));

	for (int i = 0; type && i < btf_vlen(type); i++)
		if (!strcmp(type_index_name(btf, btf_members(type)[i].name_off),
			    name))
			return true;
	return false;
}

static const struct allocator *allocator_of(const struct type_index *btf)
{
	for_each_allocator(allocator)
		if (allocator->kernel_type &&
		    has_type(btf, allocator->kernel_type, BTF_KIND_STRUCT))
			return allocator;
	return kernel_allocator;
}

struct kernel_types *kernel_inspect(struct kernel_features *features,
				    struct error *err)
{
	struct kernel_types *types;
	const struct type_index *btf;

	/* Every failure is reported in our own words. */
	if (!getenv("MAPLESCOPE_DEBUG"))
		libbpf_set_print(NULL);
	if (check_access(err))
		return NULL;
	types = kernel_types_open();
	if (!types) {
		fail(err,
		     "use a kernel built with CONFIG_DEBUG_INFO_BTF=y and mount /sys, " USE_A_GUEST,
		     "the kernel has no usable BTF (%s: %s)", KERNEL_BTF,
		     strerror(errno));
		return NULL;
	}
	btf = kernel_types_index(types);
	*features = (struct kernel_features){
		.maple_tree = has_type(btf, "ma_state", BTF_KIND_STRUCT),
		.store_type = has_type(btf, "store_type", BTF_KIND_ENUM),
		.big_node = has_type(btf, "maple_big_node", BTF_KIND_STRUCT),
		.iova = has_type(btf, "init_iova_domain", BTF_KIND_FUNC),
		.allocator = allocator_of(btf),
		.kprobe_multi = has_type(btf,
					 "bpf_kprobe_multi_link_fill_link_info",
					 BTF_KIND_FUNC),
		.return_pool = has_member(btf, "fprobe", "rethook"),
		.sleeping_spinlocks = has_member(btf, "spinlock", "lock"),
	};
	return types;
}
