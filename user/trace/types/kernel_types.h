/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_TYPES_KERNEL_TYPES_H
#define TRACE_TYPES_KERNEL_TYPES_H

/* The running kernel's BTF and its modules', each read once. */

#include "trace/types/type_index.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

struct kernel_types;

/* Returns NULL and sets errno. */
struct kernel_types *kernel_types_open(void);
void kernel_types_close(struct kernel_types *types);

/* The kernel's own. */
const struct type_index *kernel_types_index(const struct kernel_types *types);

/* A type, as the kernel wants it named in a system call. */
struct type_handle {
	__u32 id; /* 0 if there is no such type */
	int module_fd; /* 0 for the kernel's own; it stays open until the close */
	const struct type_index *index; /* that has it */
};

/* Seeks it in the kernel, and then in the modules, which takes CAP_SYS_ADMIN. */
struct type_handle kernel_types_find(struct kernel_types *types,
				     const char *name, unsigned int kind);

#endif
