/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_DOMAINS_H
#define VIEW_TEXT_DOMAINS_H

/* What the IOVA figures mean, in sentences. The caller frees each. */

#include "model/recording.h"
#include "view/table.h"

/* "Domain 1 (0000:00:03.0 virtio-pci)" */
char *domain_title(const struct iova_domain_report *domain);
char *domain_verdict(const struct recording *rec,
		     const struct iova_domain_report *domain);
bool domain_is_in_trouble(const struct recording *rec,
			  const struct iova_domain_report *domain);

void domains_print(FILE *out, enum markup markup, const struct recording *rec);

#endif
