// SPDX-License-Identifier: GPL-2.0-only
/* A carried engine's module. */

#include <linux/module.h>

#include "kmod/carried/nodes.h"
#include "kmod/engine/this_engine.h"

static int __init carried_init(void)
{
	int error = ms_nodes_init(MS_ENGINE_NAME "_maple_node",
				  sizeof(struct maple_node));

	if (error)
		return error;
	error = ms_this_engine_init();
	if (error)
		ms_nodes_exit();
	return error;
}

static void __exit carried_exit(void)
{
	ms_this_engine_exit();
	ms_nodes_exit();
}

module_init(carried_init);
module_exit(carried_exit);
MODULE_DESCRIPTION("maplescope engine " MS_ENGINE_NAME);
MODULE_LICENSE("GPL");
