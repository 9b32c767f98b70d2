/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SESSION_H
#define TRACE_SESSION_H

#include "bpf/shared.h"
#include "model/clock.h"
#include "model/series.h"
#include "module/control.h"
#include "trace/options.h"
#include "trace/probe/kprobes.h"
#include "trace/symbols/maple_symbols.h"
#include "trace/types/excerpt.h"
#include "trace/types/kernel_types.h"

#define MAX_SOURCE_NAMES 16

struct bpf_map;
struct domain_maps;
struct domains;
struct object;
struct profiler;

struct calibration {
	bool done;
	/* What a probe reads for no work, and the interquartile range of that. */
	uint64_t ns, jitter_ns;
	uint64_t margin_ns; /* as a series' probe_margin_ns */
	/* All that it adds to an event, within the timed part and outside; 0 if unknown. */
	uint64_t added_ns;
	/* Of that, what breakpoints add by themselves: stacks cost as much by any source. */
	uint64_t breakpoints_ns;
};

/* What the probes have in common. It may make several recordings, one after another. */
struct session {
	struct target target; /* with the process of the current run */
	struct kernel_features kernel;
	/* Until session_end_loading() */
	struct kernel_types *types;
	struct excerpt *excerpt;
	struct symbol_list maple_symbols; /* see session_maple_symbols() */
	enum clock_kind clock;
	uint64_t clock_step_ns;
	bool always_on; /* as in trace_options */
	bool capturing; /* other programs then run within each store */
	bool preemptible; /* see preemption.h */
	enum kprobe_kind kprobe_kind;
	struct config config;
	struct shared *shared;
	int shared_fd;
	int cgroup_fd; /* or -1 */
	int nr_cpus; /* possible ones */
	double fraction; /* of the stores that are to fall in windows */
	/* Calls whose return the kernel says it withheld, and which are counted so. */
	uint64_t returns_withheld;
	bool short_of_memory, rehearsed;
	struct control control;
	struct error why_no_module;
	struct {
		const char *source;
		struct calibration cost;
	} calibrations[MAX_SOURCE_NAMES];
	struct object *loaded; /* a list; see for_each_loaded_object() */
	struct profiler *profiler; /* or NULL */
	struct bpf_map *
		open_paths; /* of tracepoints that time stores; see bpf/open_path.h */
	struct domains *domains; /* see probe/domains.h */
	struct domain_maps *domain_maps;
	unsigned int nr_iova_probes; /* that have been tried */
};

/* Checks the kernel and makes the shared map. Close it even if this fails. */
int session_open(struct session *session, const struct trace_options *options,
		 struct error *err);
void session_close(struct session *session);
/* For the probes made from now on: only this share of the stores is timed. */
void session_set_fraction(struct session *session, double fraction);
/* Until session_end_loading(). They are sought once; NULL if that fails. */
const struct symbol_list *session_maple_symbols(struct session *session,
						struct error *err);
/* Frees what only the loading of programs needs. */
void session_end_loading(struct session *session);

/*
 * Just after a failure to set up @programs: if memory or descriptors ran out, makes
 * @err say so, in place of what the kernel's refusal would otherwise mean.
 */
void blame_shortage(struct session *session, const char *programs,
		    struct error *err);

/* For another run of a command: follows @pid, and none of the last run's processes. */
void session_follow_command(struct session *session, pid_t pid);

/* While nothing is counted: forgets the losses, and the calls begun before @before_ns. */
void session_forget(struct session *session, uint64_t before_ns);

/*
 * For calibration: while @on, the programs count every task's events as they will the
 * target's. The tracer forgets those before it starts.
 */
void session_rehearse(struct session *session, bool on);

/* Sources of one name cost the same, so they share one calibration. */
struct calibration *session_calibration(struct session *session,
					const char *source);

#endif
