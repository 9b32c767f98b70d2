/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_COUNTER_RATE_H
#define PROCESS_COUNTER_RATE_H

#include "base/base.h"

/* Measures the rate of arch_read_counter(), in 20 ms. A busy machine does not skew it. */
uint64_t counter_rate_khz(void);

#endif
