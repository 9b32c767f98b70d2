// SPDX-License-Identifier: GPL-2.0-only
#include "model/clock.h"

const char *const clock_names[NR_CLOCK_KINDS] = {
	[CLOCK_KIND_NATIVE] = "native",
	[CLOCK_KIND_EMULATED] = "emulated",
	[CLOCK_KIND_INSTRUCTIONS] = "instructions",
};
