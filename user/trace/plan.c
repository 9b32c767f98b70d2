// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "model/recording.h"
#include "trace/plan.h"

bool is_carried(const struct ms_engine_info *engine)
{
	return strcmp(engine->name, KERNEL_ENGINE) != 0;
}

bool prefers_kprobes(const struct session *session)
{
	return session->preemptible && session->kernel.kprobe_multi;
}

/* NULL if the engine does not have the operation. */
static const struct source *const *
sources_to_try(const struct op_sources *sources, const struct session *session,
	       const struct ms_engine_info *engine)
{
	if (is_carried(engine))
		return sources->in_carried_engine;
	if (sources->if_preemptible && prefers_kprobes(session))
		return sources->if_preemptible;
	if (sources->with_fraction && session->config.windows)
		return sources->with_fraction;
	return sources->in_kernel;
}

static const struct operation *first_with(const struct op_sources *sources)
{
	for_each_operation(op)
		if (op->sources == sources)
			return op;
	return NULL;
}

/* Whether any operation that these sources observe is among @ops. */
static bool is_asked_for(const struct op_sources *sources, uint32_t ops)
{
	for (size_t row = 0; operations[row]; row++)
		if (operations[row]->sources == sources &&
		    (ops ? ops >> row & 1 : !operations[row]->on_request))
			return true;
	return false;
}

struct probe_plan *plan_probes(const struct session *session, uint32_t ops,
			       size_t *count)
{
	/* What the module would say of it, were that loaded. */
	static struct ms_engine_info kernel = { .name = KERNEL_ENGINE };
	const struct allocator *allocator = session->kernel.allocator;
	const struct control *control = &session->control;
	struct probe_plan *plans = NULL;

	if (allocator && allocator != kernel_allocator)
		kernel.flags = MS_ENGINE_LACKS_RBTREE |
			       MS_ENGINE_ALLOCATOR(allocator->module_number);
	*count = 0;
	for (size_t i = 0; i < MAX(control->nr_engines, 1); i++) {
		const struct ms_engine_info *engine =
			control->nr_engines ? &control->engines[i] : &kernel;

		for_each_operation(op) {
			struct probe_plan plan = {
				op, engine,
				sources_to_try(op->sources, session, engine),
				op->function
			};

			if (plan.sources && op == first_with(op->sources) &&
			    is_asked_for(op->sources, ops))
				*APPEND(plans, *count) = plan;
		}
	}
	return plans;
}

struct series *engine_series(struct recording *rec,
			     const struct ms_engine_info *engine,
			     const struct operation *op, const char *tree,
			     const char *path, const char *function)
{
	struct series_key key =
		series_key_of(engine->name, op->name, tree, path);
	struct series *series = recording_series(rec, &key);

	if (!series->function)
		series->function = xstrdup(function);
	return series;
}
