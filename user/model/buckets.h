/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_BUCKETS_H
#define MODEL_BUCKETS_H

/*
 * The log-linear scale, shared by the BPF programs and the model. Durations
 * under 64 ns have a bucket each; from there every power of two is cut into
 * 32, so no bucket is wider than 3.125% of its lower edge. The last one is
 * open-ended and starts at 2^36 ns (68.7 s).
 */
#define BUCKET_SUB_BITS 5
#define BUCKET_TOP_BIT 36
#define NR_BUCKETS \
	(((BUCKET_TOP_BIT - BUCKET_SUB_BITS + 1) << BUCKET_SUB_BITS) + 1)

static inline __attribute__((always_inline)) unsigned long long
bucket_of(unsigned long long ns)
{
	unsigned long long shift = 0;

/*
 * A binary search for the top bit, as BPF cannot count leading zeros. The empty
 * asm keeps each step a plain branch, for which clang emits fewer instructions.
 */
#define BUCKET_HALVE(bits)                                    \
	if (ns >= 1ULL << (BUCKET_SUB_BITS + (bits))) {       \
		ns >>= (bits);                                \
		shift += (bits);                              \
		__asm__ volatile("" : "+r"(ns), "+r"(shift)); \
	}
	if (__builtin_expect(ns >= 1ULL << (BUCKET_SUB_BITS + 8), 0)) {
		if (ns >> BUCKET_TOP_BIT)
			return NR_BUCKETS - 1;
		BUCKET_HALVE(16)
		BUCKET_HALVE(8)
	}
	BUCKET_HALVE(4)
	BUCKET_HALVE(2)
	BUCKET_HALVE(1)
#undef BUCKET_HALVE
	return (shift << BUCKET_SUB_BITS) + ns;
}

#endif
