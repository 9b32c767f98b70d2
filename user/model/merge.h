/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_MERGE_H
#define MODEL_MERGE_H

#include "base/error.h"
#include "model/recording.h"

/*
 * Adds @from, which was read from @file, to @into. It takes @from's details.
 * After a failure @into is fit only to be destroyed.
 */
int recording_merge(struct recording *into, struct recording *from,
		    const char *file, struct error *err);

/* Call it after the last recording_merge(), or in its place for a sum of one. */
void recording_finish_sum(struct recording *sum);

bool recording_is_sum(const struct recording *rec);

/* Tells one run from another, however its file is named, laid out or compressed. */
uint64_t recording_fingerprint(const struct recording *rec);

#endif
