/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_CALLS_H
#define TRACE_PROBE_CALLS_H

/*
 * The steps that all sources of named functions share. They attach the programs
 * of bpf/calls.h, by fentry or by kprobe.
 */

#include "trace/probe/probe.h"

/* The four programs of one CALL_PROGRAMS() in bpf/calls.h. */
struct call_programs {
	struct bpf_program *fentry, *fexit, *kprobe, *kretprobe;
};

#define PROGRAMS_OF(skel, name)                                          \
	((struct call_programs){                                         \
		(skel)->progs.fentry_##name, (skel)->progs.fexit_##name, \
		(skel)->progs.kprobe_##name, (skel)->progs.kretprobe_##name })

/* A function, and the programs at its two ends. */
struct call_site {
	char *function;
	/* If set, the call ends where this function starts; see calls_add_span(). */
	char *end_function;
	/* The second is NULL for a mark; see calls_add_mark(). */
	struct bpf_program *at_entry, *at_return;
	struct bpf_link *return_link;
	bool attached;
	/*
	 * A call is counted at its return. These are the returns that the kernel
	 * says it withheld: calls whose number is known, but not their outcome.
	 */
	uint64_t withheld, withheld_at_start;
};

struct call_probe {
	struct probe probe;
	struct call_site *sites;
	size_t nr_sites;
	struct call_site calibration_site;
	/* In place of sites; see hooks.h. */
	struct {
		struct bpf_program *begin, *end;
		const char *kind;
	} hooks;
	bool calibrating, stopped;
	uint64_t engine_load; /* tells one load of the engine's module from the next */
};

/* PROBE_OPEN() for programs that include calls.h. */
#define CALLS_OPEN(probe, name, nr_tallies, err)                          \
	({                                                                \
		struct name##_bpf *calls_ =                               \
			PROBE_OPEN(probe, name, nr_tallies, err);         \
                                                                          \
		if (calls_)                                               \
			calls_set_calibration(                            \
				probe, PROGRAMS_OF(calls_, calibration)); \
		calls_;                                                   \
	})

void calls_set_calibration(struct probe *probe, struct call_programs programs);

/* For the open step. The sites are attached in the order of adding. */
void calls_add_site(struct probe *probe, struct call_programs programs,
		    const char *function);

/* The two programs of one ENTRY_PROGRAMS() in bpf/calls.h. */
struct entry_programs {
	struct bpf_program *fentry, *kprobe;
};

#define ENTRY_PROGRAMS_OF(skel, name)                          \
	((struct entry_programs){ (skel)->progs.fentry_##name, \
				  (skel)->progs.kprobe_##name })

/*
 * A site for inlined code, which lasts from the start of @function to that of
 * @end_function. One caller must call both, so that their stack addresses agree.
 */
void calls_add_span(struct probe *probe, struct entry_programs at_start,
		    const char *function, struct entry_programs at_end,
		    const char *end_function);
/* A site that counts nothing: its program runs at the start of @function. */
void calls_add_mark(struct probe *probe, struct entry_programs programs,
		    const char *function);

/* The members of a struct source that are the same for all. @how is its name. */
#define CALL_STEPS(how)                                        \
	.name = (how), .gives = "counts and times every call", \
	.probes_functions = true, .load = calls_load,          \
	.calibrate = calls_calibrate, .attach = calls_attach,  \
	.start = calls_start, .stop = calls_stop

int calls_load(struct probe *probe, struct error *err);
int calls_calibrate(struct probe *probe, struct error *err);
int calls_attach(struct probe *probe, struct error *err);
void calls_start(struct probe *probe);
void calls_stop(struct probe *probe);

/* A source gives these as its finish and close steps, or calls them from its own. */
void calls_finish(struct probe *probe, struct recording *rec);
void calls_close(struct probe *probe);

/* For the read step: how many returns of the @nth site the kernel has withheld. */
uint64_t calls_withheld(struct probe *probe, size_t nth);
/* Whether those can be counted: the kernel does not say which task's they were. */
bool calls_count_withheld(const struct probe *probe);

/* The limit of a series whose calls may be among those of the unknown path. */
#define OUTCOME_MISSED \
	"the probe missed the outcome of some calls, which are counted as unknown"

enum call_method calls_method(const struct probe *probe);
bool calls_by_kprobe(const struct probe *probe);
/* What to do about missed calls. */
const char *calls_remedy(const struct probe *probe);

#endif
