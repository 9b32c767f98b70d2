// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "trace/cgroup.h"
#include "trace/clock.h"
#include "trace/preemption.h"
#include "trace/session.h"

#define MORE_MEMORY "free some memory, or raise this cgroup's limit"

#define ALWAYS_ON_SAMPLE_MS 10
/* Added to the sampling period, because a round one would keep step with the tick. */
#define OUT_OF_STEP_NS 1009

/* PROC_PID_INIT_INO */
#define ROOT_PID_NS 0xeffffffcU

static int make_shared_map(struct session *session, struct error *err)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	void *memory = MAP_FAILED;

	session->shared_fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "mscope.bss",
					    sizeof(int), sizeof(struct shared),
					    1, &options);
	if (session->shared_fd >= 0)
		memory = mmap(NULL, sizeof(struct shared),
			      PROT_READ | PROT_WRITE, MAP_SHARED,
			      session->shared_fd, 0);
	if (memory == MAP_FAILED)
		return fail(err, MORE_MEMORY, "cannot make a BPF map (%s)",
			    strerror(errno));
	session->shared = memory;
	return 0;
}

static int set_first_process(struct session *session, pid_t pid,
			     struct error *err)
{
	struct stat ns = { .st_ino = ROOT_PID_NS };

	/* A kernel without PID namespaces has no such file. */
	if (stat("/proc/self/ns/pid", &ns) && access("/proc/self", F_OK))
		return fail(err, "mount /proc",
			    "cannot tell which PID namespace this is");
	session->config.pid_ns = ns.st_ino;
	if (session->config.target == TARGET_PID && ns.st_ino == ROOT_PID_NS)
		session->shared->followed[pid / 64] = 1ULL << (pid % 64);
	else
		session->shared->sought_pid = pid;
	return 0;
}

static int set_target(struct session *session, const struct target *target,
		      struct error *err)
{
	session->target = *target;
	session->config.target = target->kind;
	switch (target->kind) {
	case TARGET_COMM:
		/* The kernel cuts names to this length too. */
		memcpy(session->config.comm, target->name,
		       strnlen(target->name, COMM_SIZE - 1));
		return 0;
	case TARGET_CGROUP:
		session->cgroup_fd = cgroup_open(target->name, err);
		if (session->cgroup_fd < 0)
			return -1;
		cgroup_trace_path(session->cgroup_fd, &session->shared->cgroup);
		return 0;
	case TARGET_COMMAND:
	case TARGET_PID:
		return set_first_process(session, target->pid, err);
	default:
		return 0;
	}
}

/* Each breakpoint takes a descriptor for each CPU. */
static void allow_many_files(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

void session_set_fraction(struct session *session, double fraction)
{
	session->fraction = fraction;
	session->config.windows = true;
}

/*
 * A sample takes about 14,000 instructions, and in a virtual machine 20 us. An emulator
 * takes far longer, and all its CPUs may share one of the host's.
 */
static uint64_t choose_period(const struct session *session,
			      const struct trace_options *options)
{
	uint64_t ms = session->clock == CLOCK_KIND_INSTRUCTIONS ? 1 : 2;

	if (options->sampling_is_given)
		return options->sample_ns ?
			       options->sample_ns + OUT_OF_STEP_NS :
			       0;
	if (session->clock == CLOCK_KIND_EMULATED)
		ms *= session->nr_cpus;
	if (options->always_on)
		ms = MAX(ms, ALWAYS_ON_SAMPLE_MS);
	return MIN(ms * 1000000, NSEC_PER_SEC) + OUT_OF_STEP_NS;
}

int session_open(struct session *session, const struct trace_options *options,
		 struct error *err)
{
	*session = (struct session){
		.config.timing = !options->counts_only,
		.config.stacks = options->stacks,
		.config.slow_ns = options->slow_ns,
		.config.detail = options->stacks || options->slow_ns,
		.clock = clock_detect(),
		.clock_step_ns = clock_step_ns(),
		.always_on = options->always_on,
		.capturing = options->capture,
		.shared_fd = -1,
		.cgroup_fd = -1,
	};
	if (options->fraction)
		session_set_fraction(session, options->fraction);
	control_open(&session->control, &session->why_no_module);
	session->types = kernel_inspect(&session->kernel, err);
	if (!session->types)
		return -1;
	session->excerpt = excerpt_create(kernel_types_index(session->types));
	session->preemptible = kernel_is_preemptible();
	session->kprobe_kind =
		kprobe_choose(&session->kernel, session->preemptible);
	session->nr_cpus = libbpf_num_possible_cpus();
	if (session->nr_cpus <= 0)
		return fail(err, "mount /sys",
			    "cannot tell how many CPUs there are");
	session->config.nr_cpus = session->nr_cpus;
	session->config.sample_ns = choose_period(session, options);
	allow_many_files();
	if (make_shared_map(session, err))
		return -1;
	return set_target(session, &options->target, err);
}

const struct symbol_list *session_maple_symbols(struct session *session,
						struct error *err)
{
	struct symbol_list *found = &session->maple_symbols;

	if (!found->symbols &&
	    maple_symbols_find(found, kernel_types_index(session->types), err))
		return NULL;
	return found;
}

void session_end_loading(struct session *session)
{
	free(session->maple_symbols.symbols);
	session->maple_symbols = (struct symbol_list){};
	excerpt_destroy(session->excerpt);
	kernel_types_close(session->types);
	session->excerpt = NULL;
	session->types = NULL;
}

void session_close(struct session *session)
{
	session_end_loading(session);
	control_close(&session->control);
	if (session->shared)
		munmap(session->shared, sizeof(struct shared));
	if (session->shared_fd >= 0)
		close(session->shared_fd);
	if (session->cgroup_fd >= 0)
		close(session->cgroup_fd);
}

void blame_shortage(struct session *session, const char *programs,
		    struct error *err)
{
	if (errno == EMFILE)
		fail(err, "raise the limit (ulimit -n)",
		     "the %s programs need more open files (%s)", programs,
		     strerror(errno));
	if (errno != ENOMEM)
		return;
	session->short_of_memory = true;
	fail(err, MORE_MEMORY,
	     "there is not enough memory for the %s programs and their maps, on %d possible CPUs (%s)",
	     programs, session->nr_cpus, strerror(errno));
}

void session_follow_command(struct session *session, pid_t pid)
{
	struct shared *shared = session->shared;

	memset(shared->followed, 0, sizeof(shared->followed));
	session->target.pid = pid;
	shared->sought_pid = pid;
}

void session_forget(struct session *session, uint64_t before_ns)
{
	struct shared *shared = session->shared;

	/* The programs are attached, and may be opening and closing frames. */
	for_each_in(frame, shared->frames, NR_FRAMES) {
		__u64 owner = frame->owner;

		if (owner && frame->start && frame->start < before_ns)
			__sync_val_compare_and_swap(&frame->owner, owner, 0);
	}
	memset(&shared->missed_returns, 0,
	       offsetof(struct shared, overflowed) -
		       offsetof(struct shared, missed_returns));
	session->returns_withheld = 0;
}

void session_rehearse(struct session *session, bool on)
{
	session->shared->rehearsing = on;
	__atomic_store_n(&session->shared->running, on ? ~0U : 0,
			 __ATOMIC_SEQ_CST);
	session->rehearsed = true;
}

struct calibration *session_calibration(struct session *session,
					const char *source)
{
	size_t i = 0;

	while (session->calibrations[i].source &&
	       strcmp(session->calibrations[i].source, source) != 0)
		i++;
	assert(i < MAX_SOURCE_NAMES - 1);
	session->calibrations[i].source = source;
	return &session->calibrations[i].cost;
}
