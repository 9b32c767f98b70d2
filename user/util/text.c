// SPDX-License-Identifier: GPL-2.0-only
#include "util/base.h"
#include "util/text.h"

char *text_escape(const char *text)
{
	return xstrdup(text);
}
