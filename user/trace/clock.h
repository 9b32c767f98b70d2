/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CLOCK_H
#define TRACE_CLOCK_H

#include "base/base.h"
#include "model/clock.h"

/* What a nanosecond means on this machine. */
enum clock_kind clock_detect(void);

/* Such as "tsc", or NULL if the kernel does not say. The caller frees it. */
char *clock_source(void);

/* The least by which CLOCK_MONOTONIC advances. A step of up to 3 ns is given as 1. */
uint64_t clock_step_ns(void);

#endif
