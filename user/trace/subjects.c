// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trace/subjects.h"

static const struct subject kernel_stores = { "maple tree stores",
					      { &module_ops, &breakpoint_ops,
						&tracepoint_ops },
					      stores_list_series,
					      .by_name = false };
static const struct subject some_stores = { "maple tree stores",
					    { &windows_ops },
					    stores_list_series,
					    .by_name = false };
static const struct subject engine_stores = { "maple tree stores",
					      { &engine_fentry_ops,
						&engine_kprobe_ops },
					      engine_list_series,
					      .by_name = true };
static const struct subject iova = { "IOVA allocator",
				     { &iova_fentry_ops, &iova_kprobe_ops },
				     iova_list_series,
				     .by_name = true };
/* Kprobes cost more than fentry, but no task is preempted inside one. */
static const struct subject preemptible_iova = { "IOVA allocator",
						 { &iova_kprobe_ops,
						   &iova_fentry_ops },
						 iova_list_series,
						 .by_name = true };

bool is_carried(const struct ms_engine_info *engine)
{
	return strcmp(engine->name, KERNEL_ENGINE) != 0;
}

struct watch *subjects_list(const struct session *session, size_t *count)
{
	static const struct ms_engine_info kernel = { .name = KERNEL_ENGINE };
	const struct control *control = &session->control;
	const struct subject *allocators =
		session->kernel.kprobe_multi && session->preemptible ?
			&preemptible_iova :
			&iova;
	struct watch *watches = NULL;

	*count = 0;
	for (size_t i = 0; i < MAX(control->nr_engines, 1); i++) {
		const struct ms_engine_info *engine =
			control->nr_engines ? &control->engines[i] : &kernel;

		*APPEND(watches, *count) = (struct watch){
			.subject = is_carried(engine)	   ? &engine_stores :
				   session->config.windows ? &some_stores :
							     &kernel_stores,
			.engine = engine
		};
		*APPEND(watches, *count) =
			(struct watch){ .subject = allocators,
					.engine = engine };
	}
	return watches;
}

struct series *subject_series(struct recording *rec,
			      const struct ms_engine_info *engine, enum op op,
			      enum tree tree, enum path_kind path,
			      const char *function)
{
	struct series_key key = series_key_of(engine->name, name_of_op[op],
					      name_of_tree[tree],
					      name_of_path[path]);
	struct series *series;

	series = recording_series(rec, &key);
	if (!series->function)
		series->function = xstrdup(function);
	return series;
}
