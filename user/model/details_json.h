/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_DETAILS_JSON_H
#define MODEL_DETAILS_JSON_H

#include "model/json.h"
#include "model/recording.h"

void details_to_json(json_t *root, const struct details *details);
/* After the series, which they refer to. */
void details_from_json(struct reader *reader, const json_t *root,
		       struct recording *rec);

#endif
