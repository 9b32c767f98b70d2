/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CLOCK_H
#define TRACE_CLOCK_H

#include "model/clock.h"

/* What a nanosecond means on this machine. */
enum clock_kind clock_detect(void);

#endif
