/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

/* Built-in workloads. A new one is a function and a row in its family's table. */

#include "base/error.h"
#include "kmod/uapi.h"

/* Each is an option of "maplescope bench"; see params.c. */
enum param {
	PARAM_OPS,
	PARAM_SEED,
	PARAM_MODE,
	PARAM_TASKS,
	PARAM_PADDING,
	PARAM_ORDER,
	PARAM_MAPPINGS,
	PARAM_VMAS,
	PARAM_DEVICE,
	PARAM_SIZE,
	PARAM_ENGINE,
	PARAM_PATH,
	PARAM_ENTRIES,
	PARAM_RCU,
	PARAM_PAGES,
	PARAM_ALLOCATOR,
	PARAM_THREADS,
	PARAM_LIVE,
	PARAM_DOMAINS,
	PARAM_CACHE,
	PARAM_FAIL,
	PARAM_LOCK_TIME,
	PARAM_FROM,
	PARAM_CAPTURE,
	NR_PARAMS,
};

enum {
	MODE_PROCESS,
	MODE_THREAD
};
enum {
	ORDER_ASCENDING,
	ORDER_DESCENDING,
	ORDER_RANDOM
};

struct bench {
	const struct workload *workload;
	const char *text[NR_PARAMS];
	uint64_t value[NR_PARAMS]; /* a number, or the index of a choice */
};

struct workload {
	const char *name;
	const char *summary; /* says what one operation is */
	/* It takes the options that have a default here. "" is for none. */
	const char *defaults[NR_PARAMS];
	int (*run)(const struct bench *bench, struct error *err);
};

/* Each ends with an empty row. */
extern const struct workload vma_workloads[], brk_workloads[],
	search_workloads[], block_workloads[], stall_workloads[],
	module_workloads[];

const char *param_name(enum param param);
/* Whether it is given without a value. Its default is then "". */
bool param_is_flag(enum param param);
int param_set(struct bench *bench, enum param param, const char *text,
	      struct error *err);

/* The options that the module takes, as it takes them. */
void param_arguments(const struct bench *bench, uint64_t args[MS_NR_ARGS]);

/*
 * Prints the result line, and gives "record --untraced" the exact figures.
 * @detail, if not NULL, follows the workload's name.
 */
void bench_result(const struct bench *bench, const char *detail, uint64_t ops,
		  uint64_t ns);

/* Prints a further figure, under the result line. */
void bench_figure(const char *name, uint64_t value);

/* Fails with errno, for a system call that ran into a limit. */
int bench_call_failed(const char *call, struct error *err);

/* From huge pages, so that it is one segment and takes one IOVA; or NULL. */
char *bench_contiguous_buffer(size_t size);

/* Adds @count single-page VMAs that cannot merge, going up from @base. */
int bench_add_vmas(char *base, uint64_t count, struct error *err);

/* A sweep sets it to the layout's number. Elsewhere it is the default of --padding. */
#define PADDING_VARIABLE "MAPLESCOPE_PADDING"
#define MAX_PADDING (1 << 24)

/* The running kernel's: 4, 16 or 64 KiB, and 39 to 48 bits. Set before a workload runs. */
extern size_t bench_page_size, bench_address_space_size;
void bench_learn_sizes(void);

#define PAGE bench_page_size
/* What one page of the lowest page table maps. */
#define HUGE_PAGE (PAGE * (PAGE / sizeof(long)))
/* Where the workloads map: far from anything that the loader or the C library does. */
#define ARENA ((char *)(bench_address_space_size / 8))
/* Below the arena and the heap, so that each VMA here moves them along the leaves. */
#define PADDING_AREA ((char *)(bench_address_space_size / 16))

#endif
