// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/phrase.h"
#include "cmd/cmd.h"
#include "cmd/record_options.h"
#include "files/invoker.h"
#include "files/outfile.h"
#include "ops/ops.h"
#include "process/rate.h"
#include "trace/source/source.h"

#define MIN_INTERVAL_NS 10000000
#define DEFAULT_CAPTURE_LIMIT (512 << 20)
#define MIN_CAPTURE_LIMIT 4096

static const char help[] =
	"Usage: maplescope record [OPTIONS] [-- COMMAND...]\n"
	"\n"
	"Profiles the maple tree's share of the CPU time, counts and times its stores and\n"
	"gap searches and the IOVA allocations, then prints the report.\n"
	"It ends with the command or process, after -d, or on Ctrl-C or SIGTERM.\n"
	"\n"
	"Whose work (IOVA calls are always recorded machine-wide):\n"
	"  -- COMMAND...         the command and its descendants; with one of the options\n"
	"                        below, it only decides how long to record\n"
	"  -p, --pid PID         a process, and the children that it starts from now on\n"
	"      --cgroup PATH     a version 2 cgroup and those below it\n"
	"      --comm NAME       every thread of that name\n"
	"  -a, --all             the whole machine (the default without a command)\n"
	"\n"
	"What:\n"
	"      --op NAME[,NAME]  only these, or all. The default is store, gap_search,\n"
	"                        alloc_iova, alloc_iova_fast and free_iova. The others\n"
	"                        are dup_mmap, exit_mmap and mmap_lock. Any IOVA call\n"
	"                        brings the other two\n"
	"      --sampling TIME   how often the profile samples each CPU; default 2ms, or\n"
	"                        10ms with --textfile; or off\n"
	"\n"
	"When and where:\n"
	"  -d, --duration TIME   stop after this long, such as 10s, and end the command\n"
	"  -i, --interval TIME   also print and keep what happened in each interval\n"
	"      --full            print every row, histogram and caveat, not a summary\n"
	"  -o, --output FILE     also save the recording\n"
	"      --capture FILE    also save every store and IOVA call, for 'replay'.\n"
	"                        It holds user addresses, so only you can read it\n"
	"      --capture-limit SIZE\n"
	"                        end the capture at this size; default 512M\n"
	"      --repeat N        make N runs with one attach, into the folder that -o\n"
	"                        names; it stops at a run that fails\n"
	"      --textfile FILE   rewrite a file for node_exporter, every -i or 15s\n"
	"      --as-user         under sudo, run the command as yourself, not as root\n"
	"      --untraced        first run the command with no probe, and keep its speed\n"
	"                        and its output\n"
	"      --rate REGEX      the same, and keep the operations a second that it\n"
	"                        prints: the first group, as in 'average:(\\d+)'\n"
	"      --layout N        give each program N padding VMAs, as sweep does\n"
	"\n"
	"Who and why (either of the first two also diagnoses each IOVA domain):\n"
	"      --stacks          count and time by kernel stack and by process\n"
	"      --slow TIME       keep the slowest events of at least this, such as 100us\n"
	"      --debuginfo FILE  a vmlinux or module with DWARF, if it is not found\n"
	"\n"
	"How ('maplescope doctor' says what works here):\n"
	"      --timing SOURCE   for the kernel's stores: auto, module, breakpoint or\n"
	"                        tracepoint; off only counts\n"
	"      --fraction PCT    count by tracepoints, and time by breakpoints for only\n"
	"                        this share of the stores, such as 2%\n"
	"      --engine NAME     only this one of the loaded engines, or 'kernel'\n"
	"      --probe KIND      for named functions: auto, fentry or kprobe\n"
	"\n"
	"Example:\n"
	"  sudo maplescope record -o mmap.json -- maplescope bench mmap\n";

static const char *const timings[] = { "auto", SOURCE_TRACEPOINT,
				       SOURCE_BREAKPOINT, SOURCE_MODULE,
				       "off" };
static const char *const probes[] = { "auto", SOURCE_FENTRY, SOURCE_KPROBE };

/* What -p, --cgroup, --comm or -a sets. */
struct target_option {
	struct target *target;
	enum target_kind kind;
};

#define SETS_TARGET(kind)   \
	.then = set_target, \
	.context = (&(struct target_option){ &trace->target, kind })

static int set_target(const struct option_row *row, const char *value,
		      struct error *err)
{
	const struct target_option *option = row->context;
	uint64_t pid = 0;

	if (option->target->kind != TARGET_COMMAND)
		return fail(err, "give only one of -p, --cgroup, --comm and -a",
			    "there is more than one target");
	if (option->kind == TARGET_PID &&
	    parse_number("the PID", value, 1, INT32_MAX, &pid, err))
		return -1;
	if (option->kind == TARGET_COMM && !*value)
		return fail(err, "give a name as in /proc/PID/comm",
			    "--comm cannot be empty");
	*option->target = (struct target){ option->kind, (pid_t)pid, value };
	return 0;
}

static int check_interval(const struct option_row *row, const char *value,
			  struct error *err)
{
	if (*row->duration < MIN_INTERVAL_NS)
		return fail(err, "give 10ms or more",
			    "an interval (-i) of %s is too short", value);
	return 0;
}

static int check_invoker(const struct option_row *row, const char *value,
			 struct error *err)
{
	if (!invoker())
		return fail(err, "run it through sudo, or leave that out",
			    "--as-user has no user to go back to");
	return 0;
}

/* Whoever types 100 or 100m seldom means seconds or minutes. */
static int check_slow(const struct option_row *row, const char *value,
		      struct error *err)
{
	if (*row->duration >= NSEC_PER_SEC &&
	    !value[strspn(value, "0123456789.,_+ mM")])
		notice("warning: --slow %s means %g seconds, so it will probably keep nothing; give a unit, as in 100us or 5ms",
		       value, (double)*row->duration / NSEC_PER_SEC);
	return 0;
}

/* The sign is required: 0.5 could mean a half, or half a percent. */
static int check_fraction(const struct option_row *row, const char *value,
			  struct error *err)
{
	if (!strchr(value, '%') || *row->percent < 0.01 || *row->percent > 100)
		return fail(err, "give 0.01% to 100%, with the sign",
			    "--fraction cannot be '%s'", value);
	return 0;
}

static int set_sampling(const struct option_row *row, const char *value,
			struct error *err)
{
	uint64_t *ns = row->context;

	*ns = 0;
	if (!strcmp(value, "off"))
		return 0;
	if (parse_duration("--sampling", value, ns, err))
		return -1;
	if (*ns < 50000 || *ns > NSEC_PER_SEC)
		return fail(err, "give 50us to 1s, or off",
			    "--sampling cannot be '%s'", value);
	return 0;
}

static int set_capture_limit(const struct option_row *row, const char *value,
			     struct error *err)
{
	uint64_t *bytes = row->context;

	if (parse_size("--capture-limit", value, bytes, err))
		return -1;
	if (*bytes < MIN_CAPTURE_LIMIT)
		return fail(err, "give 4k or more, such as 100M",
			    "--capture-limit cannot be '%s'", value);
	return 0;
}

static int set_textfile_defaults(const struct option_row *row,
				 const char *value, struct error *err)
{
	struct record_options *options = row->context;

	options->trace.always_on = true;
	if (!options->interval_ns)
		options->interval_ns = 15 * NSEC_PER_SEC;
	return 0;
}

static int add_debuginfo(const struct option_row *row, const char *path,
			 struct error *err)
{
	const char **paths = row->context;

	for (int i = 0; i < MAX_DEBUGINFO; i++) {
		if (!paths[i]) {
			paths[i] = path;
			return 0;
		}
	}
	return fail(err, "put the rest under /usr/lib/debug/.build-id",
		    "--debuginfo can be given %d times", MAX_DEBUGINFO);
}

/* Returns the bits of the rows that @name stands for. */
static uint32_t operations_named(const char *name)
{
	uint32_t ops = 0;

	for (size_t row = 0; operations[row]; row++)
		if (!strcmp(name, "all") ||
		    !strcmp(name, operations[row]->name))
			ops |= 1U << row;
	return ops;
}

int add_operations(const struct option_row *row, const char *value,
		   struct error *err)
{
	char *rest = (char *)phrase("%s", value);
	uint32_t *ops = row->context;
	const char *names = "";

	for_each_operation(op)
		phrase_append(&names, ", ", op->name);
	for (const char *name; (name = strsep(&rest, ","));) {
		if (!operations_named(name))
			return fail(err,
				    phrase("choose among %s, or all", names),
				    "--op cannot be '%s'", name);
		*ops |= operations_named(name);
	}
	return 0;
}

int check_rate_pattern(const struct option_row *row, const char *value,
		       struct error *err)
{
	struct rate_search *search = rate_search_create(value, err);

	if (!search)
		return -1;
	rate_search_destroy(search);
	return 0;
}

/* Returns -1 to go on, else the exit status. */
static int parse_each(int argc, char **argv, const char *shown_help,
		      struct record_options *options)
{
	struct trace_options *trace = &options->trace;
	uint64_t layout = UINT64_MAX;
	int timing = 0, probe = 0;
	double percent = 0;
	const struct option_row rows[] = {
		{ "pid", 'p', SETS_TARGET(TARGET_PID) },
		{ "cgroup", SETS_TARGET(TARGET_CGROUP) },
		{ "comm", SETS_TARGET(TARGET_COMM) },
		{ "all", 'a', .no_value = true, SETS_TARGET(TARGET_ALL) },
		{ "duration", 'd', .duration = &options->duration_ns,
		  .what = "the duration (-d)" },
		{ "interval", 'i', .duration = &options->interval_ns,
		  .what = "the interval (-i)", .then = check_interval },
		{ "output", 'o', .text = &options->output },
		{ "capture", .text = &options->capture },
		{ "capture-limit", .then = set_capture_limit,
		  .context = &options->capture_limit },
		{ "repeat", .number = &options->repeat, .min = 1,
		  .max = MAX_REPEATS },
		{ "op", .then = add_operations, .context = &trace->ops },
		{ "textfile", .text = &options->textfile,
		  .then = set_textfile_defaults, .context = options },
		{ "as-user", .flag = &options->as_invoker,
		  .then = check_invoker },
		{ "full", .flag = &options->reports_in_full },
		{ "untraced", .flag = &options->untraced },
		{ "rate", .text = &options->rate, .given = &options->untraced,
		  .then = check_rate_pattern },
		{ "layout", .number = &layout, .max = 1 << 24 },
		{ "stacks", .flag = &trace->stacks },
		{ "slow", .duration = &trace->slow_ns, .then = check_slow },
		{ "debuginfo", .then = add_debuginfo,
		  .context = trace->debuginfo },
		{ "sampling", .then = set_sampling,
		  .context = &trace->sample_ns,
		  .given = &trace->sampling_is_given },
		{ "timing", .choices = CHOICES(timings), .choice = &timing },
		{ "fraction", .percent = &percent, .then = check_fraction },
		{ "engine", .text = &trace->engine },
		{ "probe", .choices = CHOICES(probes), .choice = &probe },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_FIRST, shown_help);

	options->layout = layout == UINT64_MAX ? -1 : (int64_t)layout;
	trace->fraction = percent / 100;
	trace->counts_only = !strcmp(timings[timing], "off");
	if (strcmp(timings[timing], "auto") != 0 && !trace->counts_only)
		trace->timing_source = timings[timing];
	if (strcmp(probes[probe], "auto") != 0)
		trace->function_source = probes[probe];
	return status;
}

/* The operation that --timing and --fraction choose a source for, if --op leaves it out. */
static const char *left_out_by_op(uint32_t ops)
{
	for (size_t row = 0; ops && operations[row]; row++)
		if (operations[row]->sources->with_fraction &&
		    !(ops >> row & 1))
			return operations[row]->name;
	return NULL;
}

static const char *find_op_conflict(const struct trace_options *trace)
{
	const char *left_out = left_out_by_op(trace->ops), *option;

	if (!left_out)
		return NULL;
	if (trace->fraction)
		option = "--fraction";
	else if (trace->timing_source)
		option = phrase("--timing %s", trace->timing_source);
	else
		return NULL;
	return phrase("%s applies only to %ss, so leave it out or add --op %s",
		      option, left_out, left_out);
}

static const char *find_repeat_conflict(const struct record_options *options)
{
	if (!options->repeat)
		return NULL;
	if (!options->output || is_standard_output(options->output))
		return "--repeat needs a folder for its runs, so give one with -o";
	if (!options->command && !options->duration_ns)
		return "--repeat needs an end for each run, so give a command or -d";
	if (options->textfile)
		return "the counters of --textfile must not start again, so leave --repeat out";
	return NULL;
}

static bool also_gets_capture(const struct record_options *options,
			      const char *path)
{
	return path && is_same_destination(path, options->capture);
}

static bool can_be_captured(uint32_t ops)
{
	for (size_t row = 0; operations[row]; row++)
		if (ops >> row & 1 &&
		    (operations[row] == replayed_operation ||
		     operations[row]->sources == replayed_search->sources))
			return true;
	return !ops;
}

static const char *find_capture_conflict(const struct record_options *options)
{
	if (!options->capture)
		return options->capture_limit ?
			       "--capture-limit needs --capture" :
			       NULL;
	if (is_standard_output(options->capture))
		return "the report goes to standard output, so --capture needs a file";
	if (also_gets_capture(options, options->output) ||
	    also_gets_capture(options, options->textfile))
		return "--capture needs a file of its own";
	if (options->repeat)
		return "a capture is of one run, so leave --repeat out";
	if (options->trace.fraction)
		return "a capture has every store, so leave --fraction out";
	if (!can_be_captured(options->trace.ops))
		return phrase(
			"a capture is of stores and IOVA calls, so add --op %s or --op %s",
			replayed_operation->name, replayed_search->name);
	return NULL;
}

/* What is wrong with these options together, or NULL. */
static const char *find_conflict(const struct record_options *options)
{
	const struct trace_options *trace = &options->trace;

	if (options->output && is_standard_output(options->output))
		return "the report goes to standard output, so -o needs a file";
	if (trace->counts_only && trace->slow_ns)
		return "--slow needs durations, so leave --timing off out";
	if (trace->fraction && (trace->stacks || trace->slow_ns))
		return "--stacks and --slow look at every store, so leave --fraction out";
	if (trace->fraction &&
	    (trace->counts_only ||
	     (trace->timing_source &&
	      strcmp(trace->timing_source, SOURCE_BREAKPOINT) != 0)))
		return "--fraction works only with --timing breakpoint";
	if (options->rate && options->duration_ns)
		return "--rate needs the command to run to its end, so leave -d out";
	if (options->rate && !options->command)
		return "--rate needs a command";
	if (options->untraced && options->duration_ns)
		return "--untraced times the whole command, so leave -d out";
	if (!options->command &&
	    (options->untraced || options->layout >= 0 || options->as_invoker))
		return "--untraced, --layout and --as-user need a command";
	return NULL;
}

static void warn_if_target_is_moot(const struct trace_options *trace)
{
	enum target_kind kind = trace->target.kind;

	if (!trace->ops || kind == TARGET_ALL || kind == TARGET_COMMAND)
		return;
	for (size_t row = 0; operations[row]; row++)
		if (trace->ops >> row & 1 &&
		    !operations[row]->sources->machine_wide)
			return;
	notice("warning: the operations that --op names are recorded machine-wide; leave -p, --cgroup and --comm out");
}

int record_options_parse(int argc, char **argv, const char *own_help,
			 struct record_options *options)
{
	const char *conflict;
	int status;

	*options =
		(struct record_options){ .trace.target.kind = TARGET_COMMAND };
	status = parse_each(argc, argv, own_help ? own_help : help, options);
	if (status >= 0)
		return status;
	if (optind < argc)
		options->command = argv + optind;
	else if (options->trace.target.kind == TARGET_COMMAND)
		options->trace.target.kind = TARGET_ALL;
	conflict = find_capture_conflict(options)	     ?:
			   find_repeat_conflict(options)     ?:
			   find_op_conflict(&options->trace) ?:
			   find_conflict(options);
	if (conflict)
		return usage_error(argv[0], "%s", conflict);
	warn_if_target_is_moot(&options->trace);
	if (!options->capture_limit)
		options->capture_limit = DEFAULT_CAPTURE_LIMIT;
	if (options->trace.fraction == 1) {
		options->trace.fraction = 0;
		options->trace.timing_source = SOURCE_BREAKPOINT;
	}
	return -1;
}
