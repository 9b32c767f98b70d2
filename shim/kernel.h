/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_KERNEL_H
#define SHIM_KERNEL_H

/*
 * What lib/maple_tree.c needs of the kernel, for one thread in user space. It
 * replaces every header that the file includes but its own. Memory is in nodes.h.
 */

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define __KERNEL__
#define CONFIG_64BIT 1
#define BITS_PER_LONG 64

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

/* Annotations */
#define __force
#define __init
#define __rcu
#define __read_mostly
#define __ro_after_init
#define __acquires(lock)
#define __releases(lock)
#define __must_hold(lock)
#define __must_check
#define __maybe_unused __attribute__((unused))
#define __aligned(bytes) __attribute__((aligned(bytes)))
#define __cold __attribute__((cold))
#define __packed __attribute__((packed))
#define noinline __attribute__((__noinline__))
#define noinline_for_kasan inline
#define noinline_for_stack noinline
#define fallthrough __attribute__((__fallthrough__))
#define EXPORT_SYMBOL(symbol)
#define EXPORT_SYMBOL_GPL(symbol)
#define EXPORT_SYMBOL_IF_KUNIT(symbol)
#define static_assert(condition, ...) _Static_assert(condition, #condition)
#define BUILD_BUG_ON(condition) _Static_assert(!(condition), #condition)
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Small helpers */
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(number) (1UL << (number))
#define DIV_ROUND_UP(number, divisor) (((number) + (divisor)-1) / (divisor))
#define container_of(pointer, type, member) \
	((type *)((char *)(pointer)-offsetof(type, member)))
#define min_t(type, a, b)                      \
	({                                     \
		type min_a = (a), min_b = (b); \
		min_a < min_b ? min_a : min_b; \
	})
#define max_t(type, a, b)                      \
	({                                     \
		type max_a = (a), max_b = (b); \
		max_a > max_b ? max_a : max_b; \
	})
#define min(a, b) min_t(__typeof__((a) + (b)), a, b)
#define max(a, b) max_t(__typeof__((a) + (b)), a, b)
#define clamp(value, low, high) min(max(value, low), high)
#define swap(a, b)                           \
	do {                                 \
		__typeof__(a) swapped = (a); \
		(a) = (b);                   \
		(b) = swapped;               \
	} while (0)
#define prefetch(address) __builtin_prefetch(address)
#define prefetchw(address) __builtin_prefetch(address, 1)

/* The first complaint of any kind ends the replay of this source. */
_Noreturn __cold void shim_fault(const char *what, const char *function,
				 int line);
#define FAULT_IF(condition, what) \
	(unlikely(condition) ? (shim_fault(what, __func__, __LINE__), 1) : 0)
#define BUG() shim_fault("BUG()", __func__, __LINE__)
#define BUG_ON(condition) ((void)FAULT_IF(condition, "BUG_ON(" #condition ")"))
#define WARN_ON(condition) FAULT_IF(condition, "WARN_ON(" #condition ")")
#define WARN_ON_ONCE(condition) WARN_ON(condition)
#define WARN(condition, ...) WARN_ON(condition)
#define WARN_ONCE(condition, ...) WARN_ON(condition)
#define __ONCE_LITE_IF(condition) (condition)
#define dump_stack() shim_fault("a failed check", __func__, __LINE__)
#define printk(...) fprintf(stderr, __VA_ARGS__)
#define pr_cont printk
#define pr_err printk
#define pr_info printk
#define pr_warn printk
#define pr_debug(...) ((void)0)

/* Ordering costs what it does in the kernel: on x86, only the compiler's freedom. */
#define barrier() __asm__ volatile("" ::: "memory")
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE)
#define smp_mb() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define READ_ONCE(place) (*(const volatile __typeof__(place) *)&(place))
#define WRITE_ONCE(place, value) \
	(*(volatile __typeof__(place) *)&(place) = (__typeof__(place))(value))

typedef struct {
	int counter;
} atomic_t;
#define atomic_inc(atomic) ((atomic)->counter++)
#define atomic_read(atomic) ((atomic)->counter)

/* Locks do nothing. */
typedef struct {
	int unused;
} spinlock_t;
#define __SPIN_LOCK_UNLOCKED(lock) \
	{                          \
	}
#define spin_lock_init(lock) ((void)(lock))
#define spin_lock(lock) ((void)(lock))
#define spin_lock_nested(lock, subclass) ((void)(lock))
#define spin_lock_irqsave(lock, flags) ((void)(lock))
#define spin_unlock(lock) ((void)(lock))
#define spin_unlock_irqrestore(lock, flags) ((void)(lock))
#define lockdep_is_held(lock) 1
#define lockdep_assert_held(lock) ((void)0)
#define might_sleep() ((void)0)
#define might_alloc(gfp) ((void)0)
#define cond_resched() ((void)0)

/* RCU has no readers to wait for. */
struct rcu_head {
	struct rcu_head *next;
	void (*func)(struct rcu_head *head);
};
#define rcu_read_lock() barrier()
#define rcu_read_unlock() barrier()
#define rcu_read_lock_held() 1
#define rcu_access_pointer(pointer) READ_ONCE(pointer)
#define rcu_dereference(pointer) READ_ONCE(pointer)
#define rcu_dereference_raw(pointer) READ_ONCE(pointer)
#define rcu_dereference_check(pointer, condition) READ_ONCE(pointer)
#define rcu_dereference_protected(pointer, condition) (pointer)
#define RCU_INIT_POINTER(pointer, value) WRITE_ONCE(pointer, value)
#define rcu_assign_pointer(pointer, value)                         \
	__atomic_store_n(&(pointer), (__typeof__(pointer))(value), \
			 __ATOMIC_RELEASE)

/* The XArray's encoding of entries: 2 in the low bits marks an internal one. */
#define MAX_ERRNO 4095
#define xa_mk_internal(number) ((void *)((unsigned long)(number) << 2 | 2))
#define XA_RETRY_ENTRY xa_mk_internal(256)
#define XA_ZERO_ENTRY xa_mk_internal(257)
#define xa_to_value(entry) ((unsigned long)(entry) >> 1)
#define xa_to_internal(entry) ((unsigned long)(entry) >> 2)

static inline bool xa_is_value(const void *entry)
{
	return (unsigned long)entry & 1;
}

static inline bool xa_is_internal(const void *entry)
{
	return ((unsigned long)entry & 3) == 2;
}

static inline bool xa_is_node(const void *entry)
{
	return xa_is_internal(entry) && (unsigned long)entry > 4096;
}

static inline bool xa_is_zero(const void *entry)
{
	return unlikely(entry == XA_ZERO_ENTRY);
}

static inline bool xa_is_advanced(const void *entry)
{
	return xa_is_internal(entry) && entry <= XA_RETRY_ENTRY;
}

static inline bool xa_is_err(const void *entry)
{
	return unlikely(xa_is_internal(entry) &&
			entry >= xa_mk_internal(-MAX_ERRNO));
}

static inline int xa_err(const void *entry)
{
	return xa_is_err(entry) ? (int)((long)entry >> 2) : 0;
}

/* A source with no store_type shows its path only by the last tracepoint that it hit. */
#if HAS_STORE_TYPE
#define note_tracepoint(function) ((void)0)
#else
static const char *last_tracepoint;
#define note_tracepoint(function) (last_tracepoint = (function))
#endif
#define tracepoint_string(text) (text)
#define trace_ma_op(function, ...) note_tracepoint(function)
#define trace_ma_write(function, ...) note_tracepoint(function)
#define trace_ma_read(...) ((void)0)

#endif
