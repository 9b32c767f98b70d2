/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_BASE_H
#define BPF_BASE_H

/* What every program includes. The Makefile has put bpf/arch/$(CPU).h before it. */

#include <stdbool.h>
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_tracing.h>

#include "bpf/kernel.h"
#include "bpf/shared.h"

/* Newer releases of libbpf have these. */
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/*
 * Stops clang from merging this branch with another, which takes more instructions.
 * And the verifier removes a test of a constant only if that leaves some code unused.
 */
#define keep_branch() asm volatile("")

/* Hides how a value was computed. Unlike barrier_var(), it lets clang reuse the result. */
#define opaque(variable) asm("" : "+r"(variable))

char LICENSE[] SEC("license") = "GPL";

/*
 * The verifier removes a branch on this, but not the load before it. So the most
 * frequent question, whether stacks or slow events are wanted, is the macro
 * DETAIL instead, and each object is built with it both off and on.
 */
const volatile struct config config SEC(".rodata.config");

/* Nothing else may be in .bss: the loader replaces that map with the shared one. */
struct shared shared;

/*
 * For indexing an array of the shared map, by bytes. clang would add the array's own
 * offset to the pointer first, but this way makes it part of each load and store.
 */
static __always_inline struct shared *shared_moved_by(__u64 bytes)
{
	struct shared *moved;

	asm("%0 = shared ll; %0 += %1" : "=&r"(moved) : "r"(bytes));
	return moved;
}

/*
 * An array with @count elements for each CPU, which the loader reads through a
 * mapping. While a task reads a map by system call, even if it is preempted there,
 * its CPU skips all kprobe, classic and breakpoint programs.
 */
#define PER_CPU_ARRAY(name, element, count)        \
	struct {                                   \
		__uint(type, BPF_MAP_TYPE_ARRAY);  \
		__uint(map_flags, BPF_F_MMAPABLE); \
		__uint(max_entries, count);        \
		__type(key, __u32);                \
		__type(value, element);            \
	} name SEC(".maps")

static __always_inline void *this_cpu_element(void *array, __u32 index)
{
	index = index * config.nr_cpus + bpf_get_smp_processor_id();
	return bpf_map_lookup_elem(array, &index);
}

/*
 * A pointer as a plain number. The verifier allows no hashing of pointers, but
 * lets CAP_PERFMON convert their byte order, which here compiles to nothing.
 */
static __always_inline __u64 address_of(const void *pointer)
{
	__u64 address = (__u64)pointer;

	asm volatile("%0 = " TO_NATIVE_ORDER " %0" : "+r"(address));
	return address;
}

static __always_inline __u64 read_word(__u64 address)
{
	__u64 word;

	/* Leaves 0 if the address is bad. */
	bpf_probe_read_kernel(&word, sizeof(word), (void *)address);
	return word;
}

/* Clears a flag that served as a lock. On arm64 a plain store could overtake what it guarded. */
#define release(flag) __sync_lock_test_and_set(flag, 0)

/* Adds a word to a hash. */
static __always_inline __u64 mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static __always_inline __u64 sub_or_zero(__u64 ns, __u64 part)
{
	return ns > part ? ns - part : 0;
}

#endif
