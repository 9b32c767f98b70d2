/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_TYPES_EXCERPT_H
#define TRACE_TYPES_EXCERPT_H

/*
 * The few kernel types that our programs read, in a small BTF file for CO-RE.
 * Without it, libbpf would read and search all the kernel's for each object.
 */

#include "trace/types/type_index.h"

struct excerpt;

struct excerpt *excerpt_create(const struct type_index *kernel);
void excerpt_destroy(struct excerpt *excerpt);

/* For libbpf's btf_custom_path. It is the kernel's whole BTF if no file could be made. */
const char *excerpt_path(const struct excerpt *excerpt);

/* Adds the kernel's types that have namesakes in @wanted. Returns -1 and sets errno. */
int excerpt_extend(struct excerpt *excerpt, const struct btf *wanted);

#endif
