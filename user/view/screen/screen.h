/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_SCREEN_SCREEN_H
#define VIEW_SCREEN_SCREEN_H

/* The live view, on a terminal. */

#include "base/error.h"
#include "model/recording.h"

enum screen_order {
	BY_RATE,
	BY_P50,
	BY_P99,
	BY_NAME,
	NR_ORDERS
};

struct screen {
	/* It shows what @now has gained on @before, which may be NULL. */
	const struct recording *now, *before;
	enum screen_order order;
	struct series_key selected;
	bool paused, since_start;
	char message[200];
};

enum screen_request {
	SCREEN_GO_ON,
	SCREEN_SAVE,
	SCREEN_QUIT
};

int screen_open(struct error *err);
void screen_close(void);
void screen_draw(struct screen *screen);

/* Waits that long for a key or a resize, and acts on it. */
enum screen_request screen_wait(struct screen *screen, uint64_t ns);

#endif
