/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_BASE_H
#define BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, as qsort() wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF_LIKE(fmt, args) __attribute__((format(printf, fmt, args)))

#define NSEC_PER_SEC 1000000000ULL

/* These end the program when memory runs out, so callers need not check. */
void *must(void *memory);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Lengthens a heap array by one zeroed element, and returns that. */
#define APPEND(array, count)                                                   \
	({                                                                     \
		(array) = xreallocarray(array, (count) + 1,                    \
					sizeof(__typeof__(*(array))));         \
		(__typeof__(array))__builtin_memset(                           \
			&(array)[(count)++], 0, sizeof(__typeof__(*(array)))); \
	})

/* Points @each at each of the first @count elements of @array in turn. */
#define for_each_in(each, array, count)            \
	for (__typeof__(&*(array)) each = (array); \
	     (each) && (each) < (array) + (count); (each)++)

/* qsort() for an array that is NULL while it is empty. */
#define SORT(array, count, compare)                                       \
	do {                                                              \
		if (count)                                                \
			qsort(array, count, sizeof(__typeof__(*(array))), \
			      compare);                                   \
	} while (0)

/* splitmix64: the same sequence from the same seed on every machine. */
uint64_t random_next(uint64_t *state);

/* CLOCK_MONOTONIC, the clock that the BPF programs read. */
uint64_t now_ns(void);

#endif
