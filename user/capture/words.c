// SPDX-License-Identifier: GPL-2.0-only
#include "capture/words.h"

const char *const capture_event_names[NR_CAPTURE_EVENT_KINDS] = {
	[CAPTURE_NEW] = "new",		 [CAPTURE_COPY] = "copy",
	[CAPTURE_MAPPED] = "mapped",	 [CAPTURE_SET] = "set",
	[CAPTURE_CLEAR] = "clear",	 [CAPTURE_RCU_ON] = "rcu-on",
	[CAPTURE_RCU_OFF] = "rcu-off",	 [CAPTURE_BULK] = "bulk",
	[CAPTURE_BULK_END] = "bulk-end", [CAPTURE_DESTROY] = "destroy",
	[CAPTURE_LOST] = "lost",
};

const char *const capture_tree_kind_names[NR_CAPTURE_TREE_KINDS] = {
	[CAPTURE_TREE_VMA] = "vma",
	[CAPTURE_TREE_GAPS] = "gaps",
	[CAPTURE_TREE_PLAIN] = "plain",
};

const char *const capture_path_names[NR_STORE_PATHS] = { PATH_NAMES };
