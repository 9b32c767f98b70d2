// SPDX-License-Identifier: GPL-2.0-only
/* Offers maplescope.ko good and bad programs, and prints its answer to each. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kmod/uapi.h"

/* A program that returns the 32 bits at @offset of its context. */
static int load(enum bpf_prog_type type, short offset)
{
	struct bpf_insn code[] = {
		{ BPF_LDX | BPF_MEM | BPF_W, BPF_REG_0, BPF_REG_1, offset, 0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr attr;
	long fd;

	attr.prog_type = type;
	attr.insn_cnt = 2;
	attr.insns = (unsigned long)code;
	attr.license = (unsigned long)"GPL";
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	attr.insns = 0;
	if (fd < 0)
		err(1, "BPF_PROG_LOAD");
	return (int)fd;
}

static int open_device(void)
{
	int device = open("/dev/" MS_DEVICE, O_RDWR);

	if (device < 0)
		err(1, MS_DEVICE);
	return device;
}

static void offer(int device, const char *name, int fd)
{
	printf("%s %d\n", name, ioctl(device, MS_SET_PROGRAM, &fd) ? errno : 0);
}

int main(void)
{
	int first = open_device(), second = open_device();
	int good = load(BPF_PROG_TYPE_RAW_TRACEPOINT, 40);

	offer(first, "closed", -1);
	offer(first, "device", first);
	offer(first, "filter", load(BPF_PROG_TYPE_SOCKET_FILTER, 0));
	offer(first, "seventh-argument",
	      load(BPF_PROG_TYPE_RAW_TRACEPOINT, 48));
	offer(first, "good", good);
	close(open_device());
	offer(second, "taken", good);
	close(first);
	offer(second, "released", good);
	return 0;
}
