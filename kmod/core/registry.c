// SPDX-License-Identifier: GPL-2.0-only
/* The engines that are loaded. */

#include <linux/cleanup.h>
#include <linux/mutex.h>
#include <linux/string.h>

#include "kmod/core/core.h"

static LIST_HEAD(engines);
static DEFINE_MUTEX(engines_lock);

static struct ms_engine *find(const char *name)
{
	struct ms_engine *engine;

	list_for_each_entry(engine, &engines, list)
		if (!strncmp(engine->info.name, name, MS_NAME_SIZE))
			return engine;
	return NULL;
}

int ms_engine_register(struct ms_engine *engine)
{
	guard(mutex)(&engines_lock);
	if (find(engine->info.name))
		return -EEXIST;
	list_add_tail(&engine->list, &engines);
	return 0;
}
EXPORT_SYMBOL_GPL(ms_engine_register);

void ms_engine_unregister(struct ms_engine *engine)
{
	guard(mutex)(&engines_lock);
	list_del(&engine->list);
}
EXPORT_SYMBOL_GPL(ms_engine_unregister);

const struct ms_engine *ms_engine_get(const char *name)
{
	struct ms_engine *engine;

	guard(mutex)(&engines_lock);
	engine = find(name);
	return engine && try_module_get(engine->owner) ? engine : NULL;
}

int ms_engine_describe(struct ms_engine_info *info)
{
	u32 wanted = info->index, index = 0;
	struct ms_engine *engine;

	guard(mutex)(&engines_lock);
	list_for_each_entry(engine, &engines, list) {
		if (index++ == wanted) {
			*info = engine->info;
			info->index = wanted;
			return 0;
		}
	}
	return -ENOENT;
}
