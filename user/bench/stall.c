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
#include <libgen.h>
#include <linux/aio_abi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "bench/bench.h"

#define SERIAL "maplescope-stall"
#define WRITES 228
/* These keep the large writes mapped until the rest have been submitted. */
#define WRITES_AHEAD 60
#define SEGMENTS 250
#define LARGE (256UL << 10)
#define HOLES 2

enum {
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

static int submit(struct disk *disk, int kind)
{
	struct iovec pieces[SEGMENTS] = { { disk->buffer, LARGE } };
	struct iocb request = {
		.aio_data = kind,
		.aio_lio_opcode = kind == LARGE_READ ? IOCB_CMD_PREADV : IOCB_CMD_PWRITEV,
		.aio_fildes = disk->fd,
		.aio_buf = (uintptr_t)pieces,
		.aio_nbytes = kind == SCATTERED_WRITE ? SEGMENTS : 1,
		/* Apart, so that no two are merged. */
		.aio_offset = (int64_t)(disk->submitted++ % 4096 * 2 * LARGE),
	}, *list = &request;

	for (size_t i = 0; kind == SCATTERED_WRITE && i < SEGMENTS; i++)
		pieces[i] = (struct iovec){ disk->buffer + i * PAGE, 512 };
	disk->pending[kind]++;
	return syscall(SYS_io_submit, disk->aio, 1, &list) == 1 ? 0 : -1;
}

static int await(struct disk *disk, int kind)
{
	struct io_event event;

	while (disk->pending[kind]) {
		if (syscall(SYS_io_getevents, disk->aio, 1, 1, &event, NULL) !=
		    1)
			return -1;
		disk->pending[event.data]--;
		errno = (int)-event.res;
		if (event.res < 0)
			return -1;
	}
	return 0;
}

static int stall(const struct bench *bench, struct disk *disk)
{
	uint64_t start;

	for (int i = 0; i < WRITES + HOLES; i++)
		if (submit(disk, i >= WRITES_AHEAD && i < WRITES_AHEAD + HOLES ?
					 LARGE_WRITE :
					 SCATTERED_WRITE))
			return -1;
	if (await(disk, LARGE_WRITE))
		return -1;
	start = now_ns();
	for (uint64_t op = 1; op <= bench->value[PARAM_OPS]; op++)
		if (submit(disk, LARGE_READ) ||
		    ((op % (HOLES + 1) == 0 || op == bench->value[PARAM_OPS]) &&
		     await(disk, LARGE_READ)))
			return -1;
	bench_result(bench, NULL, bench->value[PARAM_OPS], now_ns() - start);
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
	int result;

	if (prepare_device(device, err))
		return -1;
	CPU_ZERO(&one_queue);
	CPU_SET(sched_getcpu(), &one_queue);
	sched_setaffinity(0, sizeof(one_queue), &one_queue);
	disk.buffer = bench_contiguous_buffer(SEGMENTS * PAGE);
	disk.fd = open(device, O_RDWR | O_DIRECT | O_CLOEXEC);
	result = !disk.buffer || disk.fd < 0 ||
				 syscall(SYS_io_setup, 256, &disk.aio) ?
			 -1 :
			 stall(bench, &disk);
	if (result)
		fail(err, "run it as root, in a guest with --iommu",
		     "direct I/O to %s failed (%s)", device, strerror(errno));
	if (disk.fd >= 0)
		close(disk.fd);
	return result;
}

const struct workload stall_workloads[] = {
	{ "iova-stall",
	  "a 256 KiB read, of which a third meet alloc_iova's linear search; it needs 'maplescope vm --iommu', and 25 s",
	  { [PARAM_OPS] = "600", [PARAM_DEVICE] = "/dev/vdb", [PARAM_SEED] = "1" },
	  run_stall },
	{},
};
