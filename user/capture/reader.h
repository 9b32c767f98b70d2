/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_READER_H
#define CAPTURE_READER_H

#include "base/error.h"
#include "capture/event.h"
#include "capture/iova_event.h"

/* What a capture holds besides its events. Its strings have been through text_escape(). */
struct capture_heading {
	struct capture_origin origin;
	enum capture_ending ending;
};

/* Either may refuse the event. The reader then adds the place to the cause. */
typedef int capture_visitor(void *context, const struct capture_event *event,
			    uint32_t line, struct error *err);
typedef int iova_visitor(void *context, const struct iova_event *event,
			 uint32_t line, struct error *err);

/* For the events of trees, and for those of IOVA domains. NULL passes them over. */
struct capture_visitors {
	capture_visitor *store;
	void *store_context;
	iova_visitor *call;
	void *call_context;
};

/*
 * Passes each event of the file, plain or compressed, to its visitor. "-" is standard input.
 * Free @heading whether this fails or not.
 */
int capture_read(const char *path, struct capture_heading *heading,
		 const struct capture_visitors *visitors, struct error *err);
void capture_heading_free(struct capture_heading *heading);

#endif
