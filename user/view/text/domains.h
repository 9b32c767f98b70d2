/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_DOMAINS_H
#define VIEW_TEXT_DOMAINS_H

/* The IOVA domains of a recording, each with its diagnosis. */

#include "model/recording.h"
#include "view/table.h"

/* "Domain 1 (0000:00:03.0 virtio-pci). The lock is contended: ..." */
const char *domain_summary(const struct recording *rec,
			   const struct iova_domain_report *domain);

void domains_print(FILE *out, enum markup markup, const struct recording *rec);

#endif
