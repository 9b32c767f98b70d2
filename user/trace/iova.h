/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_IOVA_H
#define TRACE_IOVA_H

#include "model/recording.h"
#include "util/error.h"

void iova_unobservable(struct recording *rec, const struct error *why);

#endif
