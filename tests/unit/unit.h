/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

/* cmocka needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Ours, in util/error.h, takes the name. */
#undef fail

#endif
