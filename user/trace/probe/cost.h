/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_COST_H
#define TRACE_PROBE_COST_H

/* Works out a probe's cost from what it read for no work. */

#include "model/hist.h"
#include "trace/session.h"

/* It is not done if the readings are too few. @step_ns is the clock's. */
struct calibration cost_from_readings(const struct hist *readings,
				      uint64_t step_ns);

#endif
