// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "cmd/cmd.h"
#include "cmd/record_options.h"
#include "files/invoker.h"
#include "files/outfile.h"

#define MIN_INTERVAL_NS 10000000
/* Added to the sampling period, because a round one would keep step with the tick. */
#define OUT_OF_STEP_NS 1009

static const char help[] =
	"Usage: maplescope record [OPTIONS] [-- COMMAND...]\n"
	"\n"
	"Counts and times maple tree stores and IOVA allocations, then prints the report.\n"
	"It ends with the command or process, after -d, or on Ctrl-C or SIGTERM.\n"
	"\n"
	"Whose stores (IOVA calls are always recorded machine-wide):\n"
	"  -- COMMAND...         the command and its descendants; with one of the options\n"
	"                        below, it only decides how long to record\n"
	"  -p, --pid PID         a process, and the children that it starts from now on\n"
	"      --cgroup PATH     a version 2 cgroup and those below it\n"
	"      --comm NAME       every thread of that name\n"
	"  -a, --all             the whole machine (the default without a command)\n"
	"\n"
	"When and where:\n"
	"  -d, --duration TIME   stop after this long, such as 10s, and end the command\n"
	"  -i, --interval TIME   also print and keep what happened in each interval\n"
	"  -o, --output FILE     also save the recording\n"
	"      --textfile FILE   rewrite a file for node_exporter, every -i or 15s\n"
	"      --as-user         under sudo, run the command as yourself, not as root\n"
	"      --untraced        first run the command with no probe, and keep its speed\n"
	"      --layout N        ask the command for N padding VMAs, as sweep does\n"
	"\n"
	"Who and why (either of the first two also diagnoses each IOVA domain):\n"
	"      --stacks          count and time by kernel stack and by process\n"
	"      --slow TIME       keep the slowest events of at least this, such as 100us\n"
	"      --debuginfo FILE  a vmlinux or module with DWARF, if it is not found\n"
	"      --sampling TIME   how often to sample the paths that tracepoints cannot\n"
	"                        time; default 1ms, or off\n"
	"\n"
	"How ('maplescope doctor' says what works here):\n"
	"      --timing SOURCE   for the kernel's stores: auto, module, breakpoint or\n"
	"                        tracepoint; off only counts\n"
	"      --fraction PCT    count by tracepoints, and time by breakpoints for only\n"
	"                        this much of the time, such as 2%\n"
	"      --engine NAME     only this one of the loaded engines, or 'kernel'\n"
	"      --probe KIND      for named functions: auto, fentry or kprobe\n"
	"\n"
	"Example:\n"
	"  sudo maplescope record -o mmap.json -- maplescope bench mmap\n";

enum {
	OPT_CGROUP = 256,
	OPT_COMM,
	OPT_TIMING,
	OPT_ENGINE,
	OPT_AS_USER,
	OPT_UNTRACED,
	OPT_LAYOUT,
	OPT_STACKS,
	OPT_SLOW,
	OPT_DEBUGINFO,
	OPT_SAMPLING,
	OPT_TEXTFILE,
	OPT_FRACTION,
	OPT_PROBE
};

static const struct option longs[] = {
	{ "pid", required_argument, NULL, 'p' },
	{ "cgroup", required_argument, NULL, OPT_CGROUP },
	{ "comm", required_argument, NULL, OPT_COMM },
	{ "all", no_argument, NULL, 'a' },
	{ "duration", required_argument, NULL, 'd' },
	{ "interval", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "timing", required_argument, NULL, OPT_TIMING },
	{ "engine", required_argument, NULL, OPT_ENGINE },
	{ "as-user", no_argument, NULL, OPT_AS_USER },
	{ "untraced", no_argument, NULL, OPT_UNTRACED },
	{ "layout", required_argument, NULL, OPT_LAYOUT },
	{ "stacks", no_argument, NULL, OPT_STACKS },
	{ "slow", required_argument, NULL, OPT_SLOW },
	{ "debuginfo", required_argument, NULL, OPT_DEBUGINFO },
	{ "sampling", required_argument, NULL, OPT_SAMPLING },
	{ "textfile", required_argument, NULL, OPT_TEXTFILE },
	{ "fraction", required_argument, NULL, OPT_FRACTION },
	{ "probe", required_argument, NULL, OPT_PROBE },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static int set_target(struct target *target, enum target_kind kind,
		      const char *value, struct error *err)
{
	uint64_t pid = 0;

	if (target->kind != TARGET_COMMAND)
		return fail(err, "give only one of -p, --cgroup, --comm and -a",
			    "there is more than one target");
	if (kind == TARGET_PID &&
	    parse_number("the PID", value, 1, INT32_MAX, &pid, err))
		return -1;
	if (kind == TARGET_COMM && !*value)
		return fail(err, "give a name as in /proc/PID/comm",
			    "--comm cannot be empty");
	*target = (struct target){ kind, (pid_t)pid, value };
	return 0;
}

static const char *unless_auto(const char *source)
{
	return strcmp(source, "auto") != 0 ? source : NULL;
}

static int set_timing(struct trace_options *trace, const char *value,
		      struct error *err)
{
	static const char *const names[] = { "auto", SOURCE_TRACEPOINT,
					     SOURCE_BREAKPOINT, SOURCE_MODULE,
					     "off" };
	int choice = parse_row("--timing", value, names, err);

	if (choice < 0)
		return -1;
	trace->counts_only = !strcmp(names[choice], "off");
	trace->timing_source = trace->counts_only ? NULL :
						    unless_auto(names[choice]);
	return 0;
}

static int set_probe(struct trace_options *trace, const char *value,
		     struct error *err)
{
	static const char *const names[] = { "auto", SOURCE_FENTRY,
					     SOURCE_KPROBE };
	int choice = parse_row("--probe", value, names, err);

	if (choice < 0)
		return -1;
	trace->function_source = unless_auto(names[choice]);
	return 0;
}

static int set_interval(uint64_t *ns, const char *value, struct error *err)
{
	if (parse_duration("the interval (-i)", value, ns, err))
		return -1;
	if (*ns < MIN_INTERVAL_NS)
		return fail(err, "give 10ms or more",
			    "an interval (-i) of %s is too short", value);
	return 0;
}

static int set_layout(int64_t *layout, const char *value, struct error *err)
{
	uint64_t number;

	if (parse_number("--layout", value, 0, 1 << 24, &number, err))
		return -1;
	*layout = (int64_t)number;
	return 0;
}

static int set_slow(uint64_t *ns, const char *value, struct error *err)
{
	if (parse_duration("--slow", value, ns, err))
		return -1;
	/* Whoever types 100 or 100m seldom means seconds or minutes. */
	if (*ns >= NSEC_PER_SEC && !value[strspn(value, "0123456789.,_+ mM")])
		notice("warning: --slow %s means %g seconds, so it will probably keep nothing; give a unit, as in 100us or 5ms",
		       value, (double)*ns / NSEC_PER_SEC);
	return 0;
}

static int set_sampling(uint64_t *ns, const char *value, struct error *err)
{
	*ns = 0;
	if (!strcmp(value, "off"))
		return 0;
	if (parse_duration("--sampling", value, ns, err))
		return -1;
	if (*ns < 50000 || *ns > NSEC_PER_SEC)
		return fail(err, "give 50us to 1s, or off",
			    "--sampling cannot be '%s'", value);
	*ns += OUT_OF_STEP_NS;
	return 0;
}

static int set_fraction(double *fraction, const char *value, struct error *err)
{
	double percent;

	if (parse_percent("--fraction", value, &percent, err))
		return -1;
	/* The sign is required: 0.5 could mean a half, or half a percent. */
	if (!strchr(value, '%') || percent < 0.01 || percent > 100)
		return fail(err, "give 0.01% to 100%, with the sign",
			    "--fraction cannot be '%s'", value);
	*fraction = percent / 100;
	return 0;
}

static int add_debuginfo(struct trace_options *trace, const char *path,
			 struct error *err)
{
	for (int i = 0; i < MAX_DEBUGINFO; i++) {
		if (!trace->debuginfo[i]) {
			trace->debuginfo[i] = path;
			return 0;
		}
	}
	return fail(err, "put the rest under /usr/lib/debug/.build-id",
		    "--debuginfo can be given %d times", MAX_DEBUGINFO);
}

static int set_option(struct record_options *options, int option,
		      const char *value, struct error *err)
{
	struct target *target = &options->trace.target;

	switch (option) {
	case 'p':
		return set_target(target, TARGET_PID, value, err);
	case OPT_CGROUP:
		return set_target(target, TARGET_CGROUP, value, err);
	case OPT_COMM:
		return set_target(target, TARGET_COMM, value, err);
	case 'a':
		return set_target(target, TARGET_ALL, NULL, err);
	case 'd':
		return parse_duration("the duration (-d)", value,
				      &options->duration_ns, err);
	case 'i':
		return set_interval(&options->interval_ns, value, err);
	case OPT_TIMING:
		return set_timing(&options->trace, value, err);
	case OPT_ENGINE:
		options->trace.engine = value;
		return 0;
	case OPT_AS_USER:
		options->as_invoker = true;
		if (invoker())
			return 0;
		return fail(err, "run it through sudo, or leave that out",
			    "--as-user has no user to go back to");
	case OPT_UNTRACED:
		options->untraced = true;
		return 0;
	case OPT_LAYOUT:
		return set_layout(&options->layout, value, err);
	case OPT_STACKS:
		options->trace.stacks = true;
		return 0;
	case OPT_SLOW:
		return set_slow(&options->trace.slow_ns, value, err);
	case OPT_DEBUGINFO:
		return add_debuginfo(&options->trace, value, err);
	case OPT_SAMPLING:
		return set_sampling(&options->trace.sample_ns, value, err);
	case OPT_TEXTFILE:
		options->textfile = value;
		options->trace.sample_ns = 0;
		options->interval_ns = options->interval_ns ?
					       options->interval_ns :
					       15 * NSEC_PER_SEC;
		return 0;
	case OPT_FRACTION:
		return set_fraction(&options->trace.fraction, value, err);
	case OPT_PROBE:
		return set_probe(&options->trace, value, err);
	default:
		options->output = value;
		return 0;
	}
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
	if (options->untraced && options->duration_ns)
		return "--untraced times the whole command, so leave -d out";
	if (!options->command &&
	    (options->untraced || options->layout >= 0 || options->as_invoker))
		return "--untraced, --layout and --as-user need a command";
	return NULL;
}

int record_options_parse(int argc, char **argv, const char *own_help,
			 struct record_options *options)
{
	struct error err;
	int option;

	*options = (struct record_options){
		.layout = -1,
		.trace = { .target.kind = TARGET_COMMAND,
			   .sample_ns = 1000000 + OUT_OF_STEP_NS }
	};
	while ((option = next_option(argc, argv, "+:p:ad:i:o:h", longs)) !=
	       -1) {
		if (option == '?' || option == 'h')
			return help_or_usage(option,
					     own_help ? own_help : help);
		if (set_option(options, option, optarg, &err))
			return bad_value(&err);
	}
	if (optind < argc)
		options->command = argv + optind;
	else if (options->trace.target.kind == TARGET_COMMAND)
		options->trace.target.kind = TARGET_ALL;
	if (find_conflict(options))
		return usage_error(argv[0], "%s", find_conflict(options));
	if (options->trace.fraction == 1) {
		options->trace.fraction = 0;
		options->trace.timing_source = SOURCE_BREAKPOINT;
	}
	return -1;
}
