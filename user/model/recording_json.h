/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_RECORDING_JSON_H
#define MODEL_RECORDING_JSON_H

/* The parts of a recording that series_json.c and details_json.c convert. */

#include "model/json.h"
#include "model/recording.h"

json_t *series_to_json(const struct recording *rec,
		       const struct series *series);
/* Adds the series to @rec, whose timeline has been read. */
void series_from_json(struct reader *reader, const json_t *object,
		      struct recording *rec);

#define KEY_MEMBERS "engine op tree path"

void key_to_json(json_t *object, const struct series_key *key);
void key_from_json(struct reader *reader, const json_t *object,
		   struct series_key *key);

void details_to_json(json_t *root, const struct details *details);
/* After the series, which they refer to. */
void details_from_json(struct reader *reader, const json_t *root,
		       struct recording *rec);

void profile_to_json(json_t *root, const struct profile *profile);
/* After "sum_of". */
void profile_from_json(struct reader *reader, const json_t *root,
		       struct recording *rec);

void footprints_to_json(json_t *root, const struct recording *rec);
/* After "sum_of". */
void footprints_from_json(struct reader *reader, const json_t *root,
			  struct recording *rec);

void replay_to_json(json_t *root, const struct replay_figures *replay);
void replay_from_json(struct reader *reader, const json_t *root,
		      struct recording *rec);

void output_to_json(json_t *root, const struct recording *rec);
void output_from_json(struct reader *reader, const json_t *root,
		      struct recording *rec);

#endif
