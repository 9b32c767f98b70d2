// SPDX-License-Identifier: GPL-2.0-only
/*
 * Drives the kernel's rbtree allocator into its linear search, with no module.
 *
 * virtio-blk maps each segment of a request on its own. Writes of many segments
 * to a throttled disk keep tens of thousands of IOVAs live, and two large writes
 * among them leave two holes high up. Of three large reads, two then take the
 * holes, and the third searches from there past everything below.
 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/aio_abi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "bench/bench.h"

#define SERIAL "maplescope-stall"
#define WRITES 228
/*
 * A slow write takes the disk 0.6 s of the host's time, and leaves no hole, as the
 * cache keeps its few IOVAs. Some hold up the large writes while the rest are
 * submitted. Others hold up the scattered ones, whose ends would make more holes,
 * while the reads run; with those they must fit in a queue of 256.
 */
#define SLOW_AHEAD 20
#define SLOW_BEHIND 14
#define SLOW_SEGMENTS 7
#define CACHED (32 * PAGE)
#define SEGMENTS 250
#define LARGE (64 * PAGE)
#define HOLES 2
#define USED_BYTES (2UL << 30)

enum {
	SLOW_WRITE,
	SCATTERED_WRITE,
	LARGE_WRITE,
	LARGE_READ,
	NR_KINDS
};

struct disk {
	int fd;
	aio_context_t aio;
	char *buffer;
	uint64_t submitted, pending[NR_KINDS];
};

static int submit(struct disk *disk, int kind, uint64_t count)
{
	const struct {
		size_t count, size, stride;
	} shapes[NR_KINDS] = {
		[SLOW_WRITE] = { SLOW_SEGMENTS, CACHED, 0 },
		[SCATTERED_WRITE] = { SEGMENTS, 512, PAGE },
		[LARGE_WRITE] = { 1, LARGE, 0 },
		[LARGE_READ] = { 1, LARGE, 0 },
	};
	struct iovec pieces[SEGMENTS];
	struct iocb request = {
		.aio_data = kind,
		.aio_lio_opcode = kind == LARGE_READ ? IOCB_CMD_PREADV : IOCB_CMD_PWRITEV,
		.aio_fildes = disk->fd,
		.aio_buf = (uintptr_t)pieces,
		.aio_nbytes = shapes[kind].count,
	}, *list = &request;

	for (size_t i = 0; i < shapes[kind].count; i++)
		pieces[i] =
			(struct iovec){ disk->buffer + i * shapes[kind].stride,
					shapes[kind].size };
	for (; count; count--) {
		/* Apart, so that no two are merged. */
		request.aio_offset =
			(int64_t)(disk->submitted++ * 4 * LARGE % USED_BYTES);
		if (syscall(SYS_io_submit, disk->aio, 1, &list) != 1)
			return -1;
		disk->pending[kind]++;
	}
	return 0;
}

/* Takes one finished request. Returns 0 if none came within @timeout, else 1 or -1. */
static int reap(struct disk *disk, struct timespec *timeout)
{
	struct io_event event;
	long events =
		syscall(SYS_io_getevents, disk->aio, 1, 1, &event, timeout);

	if (events != 1)
		return (int)events;
	disk->pending[event.data]--;
	errno = (int)-event.res;
	return event.res < 0 ? -1 : 1;
}

static int await(struct disk *disk, int kind)
{
	while (disk->pending[kind])
		if (reap(disk, NULL) != 1)
			return -1;
	return 0;
}

static int reap_finished(struct disk *disk)
{
	int result;

	do
		result = reap(disk, &(struct timespec){});
	while (result == 1);
	return result;
}

/* The wait for the disk is by design, and the instruction clock leaps through it. */
static uint64_t cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}

/* The disk keeps the host's time, and so can outrun a guest on a busy host. */
static void print_stalls(uint64_t stalls, uint64_t wanted)
{
	bench_figure("stalls_arranged", stalls);
	if (stalls < wanted)
		notice("the disk finished its writes too soon, so only %" PRIu64
		       " of %" PRIu64
		       " stalls were arranged; ask for fewer --ops, or use a less busy host",
		       stalls, wanted);
}

static int stall(const struct bench *bench, struct disk *disk)
{
	uint64_t ops = bench->value[PARAM_OPS], stalls = 0, start;
	bool has_holes;

	if (submit(disk, SLOW_WRITE, SLOW_AHEAD) ||
	    submit(disk, LARGE_WRITE, HOLES) ||
	    submit(disk, SLOW_WRITE, SLOW_BEHIND) ||
	    submit(disk, SCATTERED_WRITE, WRITES) || reap_finished(disk))
		return -1;
	/* Scattered writes fill any hole that opens while they are submitted. */
	has_holes = disk->pending[LARGE_WRITE] == HOLES;
	if (await(disk, LARGE_WRITE))
		return -1;
	start = cpu_ns();
	/* The disk's latency keeps the three mapped at once. */
	for (uint64_t op = 0; op < ops; op += HOLES + 1) {
		uint64_t reads = MIN(ops - op, HOLES + 1);

		if (submit(disk, LARGE_READ, reads) || await(disk, LARGE_READ))
			return -1;
		stalls += has_holes && reads > HOLES &&
			  disk->pending[SCATTERED_WRITE] == WRITES;
	}
	bench_result(bench, NULL, ops, cpu_ns() - start);
	print_stalls(stalls, ops / (HOLES + 1));
	return await(disk, SCATTERED_WRITE);
}

static FILE *open_attribute(const char *device, const char *name,
			    const char *mode)
{
	char *real = realpath(device, NULL),
	     *path = xasprintf("/sys/block/%s/%s", real ? basename(real) : "",
			       name);
	FILE *file = fopen(path, mode);

	free(real);
	free(path);
	return file;
}

static int prepare_device(const char *device, struct error *err)
{
	FILE *file = open_attribute(device, "serial", "re");
	char serial[32] = "";

	if (file) {
		(void)!fgets(serial, sizeof(serial), file);
		fclose(file);
	}
	if (strcmp(serial, SERIAL) != 0)
		return fail(
			err,
			"run it under 'maplescope vm --iommu strict', which adds that disk",
			"this workload writes, and %s is not the scratch disk with the serial " SERIAL,
			device);
	file = open_attribute(device, "queue/scheduler", "we");
	if (file) {
		fputs("none", file);
		fclose(file);
	}
	return 0;
}

static int run_stall(const struct bench *bench, struct error *err)
{
	const char *device = bench->text[PARAM_DEVICE];
	struct disk disk = {};
	cpu_set_t one_queue;
	int result = -1;

	if (prepare_device(device, err))
		return -1;
	CPU_ZERO(&one_queue);
	CPU_SET(sched_getcpu(), &one_queue);
	sched_setaffinity(0, sizeof(one_queue), &one_queue);
	disk.buffer = bench_contiguous_buffer(SEGMENTS * PAGE);
	disk.fd = open(device, O_RDWR | O_DIRECT | O_CLOEXEC);
	if (disk.buffer && disk.fd >= 0 &&
	    !syscall(SYS_io_setup, 512, &disk.aio))
		result = stall(bench, &disk);
	if (result)
		fail(err, "run it as root, in a guest with --iommu",
		     "direct I/O to %s failed (%s)", device, strerror(errno));
	if (disk.fd >= 0)
		close(disk.fd);
	return result;
}

const struct workload stall_workloads[] = {
	{ "iova-stall",
	  "a read of 64 pages, of which up to a third meet alloc_iova's linear search, in CPU time; it needs 'maplescope vm --iommu', and 40 s",
	  { [PARAM_OPS] = "300", [PARAM_DEVICE] = "/dev/vdb", [PARAM_SEED] = "1" },
	  run_stall },
	{},
};
