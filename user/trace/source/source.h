/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SOURCE_SOURCE_H
#define TRACE_SOURCE_SOURCE_H

/* A source is a way of observing an operation. Each has a file in this folder. */

#include "base/error.h"

struct probe;
struct probe_plan;
struct recording;
struct session;

/*
 * The steps are in the order in which they run. All but list_series, read and
 * finish are optional. See docs/architecture.md.
 */
struct source {
	const char *name; /* in recordings and options: SOURCE_* */
	const char *gives; /* for doctor: "counts and times every call" */
	size_t probe_size; /* of its structure, which starts with a struct probe */
	/* It attaches to named functions, so --probe chooses it, not --timing. */
	bool probes_functions;
	/* Without maplescope.ko it is passed over, and the recording does not say so. */
	bool needs_module;
	/* It sees the running kernel's stores, and trace/capture/ has programs to match. */
	bool can_capture;

	/* Adds its series, empty. This is for when no source could be attached. */
	void (*list_series)(const struct probe_plan *plan,
			    const struct session *session,
			    struct recording *rec);

	/* Checks that the kernel has what it needs, and opens its BPF object. */
	int (*open)(struct probe *probe, struct error *err);
	int (*load)(struct probe *probe, struct error *err);
	/* Measures what has to be measured before the probe is in place. */
	int (*calibrate)(struct probe *probe, struct error *err);
	int (*attach)(struct probe *probe, struct error *err);
	/* Measures what can only be measured with the probe in place. */
	int (*calibrate_attached)(struct probe *probe, struct error *err);
	/* For --stacks and --slow, once every probe is attached. */
	void (*attach_details)(struct probe *probe);

	/* Just before counting starts, and just after it stops. Both may run again. */
	void (*start)(struct probe *probe);
	void (*stop)(struct probe *probe);

	/* Brings its series up to date, while running or after the stop. */
	void (*read)(struct probe *probe, struct recording *rec);
	/* After a read: adds its losses, limits and notes. */
	void (*finish)(struct probe *probe, struct recording *rec);
	/* Adds what depends on everything else in the recording. */
	void (*conclude)(struct probe *probe, struct recording *rec);

	/*
	 * After a read: what its probes have added to the events, or 0 if that is
	 * unknown. The default is their number times the calibration's added_ns.
	 */
	uint64_t (*added_ns)(struct probe *probe, const struct recording *rec);

	/* Frees what its object does not hold, however many steps have run. */
	void (*close)(struct probe *probe);
};

/* A list of sources, best first. */
#define SOURCES(...) ((const struct source *const[]){ __VA_ARGS__, NULL })

/*
 * The sources of an operation's row. Operations whose rows point to the same one
 * are observed together, by one probe for each engine.
 */
struct op_sources {
	const char *title; /* of its section in doctor */
	const struct source *const *in_kernel;

	/* They count every task's events, whatever the target. */
	bool machine_wide;

	/* The rest are optional. Without this one, carried engines are not observed. */
	const struct source *const *in_carried_engine;
	/* Replaces in_kernel under --fraction. */
	const struct source *const *with_fraction;
	/* Replaces in_kernel if prefers_kprobes(). */
	const struct source *const *if_preemptible;
	/* For the function sources: see FUNCTION_SOURCES(). */
	int (*open_function)(struct probe *probe, struct error *err);
	/*
	 * For an operation that has other probes' events inside it, to learn what those
	 * add. The first runs before any probe is attached. The second runs if the
	 * operation got one, while all probes count every task's events.
	 */
	void (*measure_bare)(struct session *session);
	void (*measure_probed)(struct session *session);
};

/* Stores to the running kernel's maple tree */
extern const struct source module_source, breakpoint_source, tracepoint_source;
extern const struct source windows_source;
/* Stores to a carried engine's */
extern const struct source engine_hook_source, engine_fentry_source,
	engine_kprobe_source;
/* The IOVA allocators */
extern const struct source iova_hook_source, iova_fentry_source,
	iova_kprobe_source;
/* Waits for mmap_lock */
extern const struct source lock_events_source;
/* Any one kernel function */
extern const struct source function_fentry_source, function_kprobe_source;

#endif
