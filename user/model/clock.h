/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_CLOCK_H
#define MODEL_CLOCK_H

enum clock_kind {
	CLOCK_KIND_NATIVE,
	CLOCK_KIND_EMULATED, /* QEMU TCG */
	CLOCK_KIND_INSTRUCTIONS, /* QEMU icount: a nanosecond is an instruction */
	NR_CLOCK_KINDS,
};

extern const char *const clock_names[NR_CLOCK_KINDS];

#endif
