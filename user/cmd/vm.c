// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/parse.h"
#include "base/phrase.h"
#include "cmd/cmd.h"
#include "process/script.h"

#define MIB (1ULL << 20)
#define MIN_MEMORY (256 * MIB)

static const char help[] =
	"Usage: maplescope vm --kernel KERNEL [OPTIONS] -- COMMAND...\n"
	"\n"
	"Runs a command as root in a QEMU guest with no network. The guest sees this\n"
	"machine's files read-only, and can write to the current folder.\n"
	"\n"
	"  --kernel KERNEL       Debian's (7.1, 7.1.13, 7.3-rt, latest, or a release as\n"
	"                        uname prints it), a .deb, a bzImage or a build folder\n"
	"  --icount              count instructions instead of time, on one CPU\n"
	"  --iommu strict|lazy   add an IOMMU, with empty disks behind it: /dev/vda,\n"
	"                        /dev/nvme0n1, and /dev/vdb for bench iova-stall\n"
	"  --module              build and load maplescope.ko, the default engines and\n"
	"                        those that 'maplescope carry' has made\n"
	"  --engines A,B         the same, with only these engines; 'kernel' for none\n"
	"  --cpus N              default 2\n"
	"  --parallel            emulate the CPUs at once, not in turn; QEMU may then\n"
	"                        crash the guest while probes are being attached\n"
	"  --memory SIZE         default 2G\n"
	"  --append TEXT         more kernel parameters\n"
	"  --timeout TIME        default 30m\n"
	"\n"
	"The status is the command's, 124 at the time limit, or 125 if the guest failed.\n"
	"\n"
	"Example:\n"
	"  maplescope vm --kernel 7.1 -- maplescope record -- maplescope bench mmap\n";

static const struct option longs[] = {
	{ "kernel", required_argument, NULL, 'k' },
	{ "icount", no_argument, NULL, 'i' },
	{ "iommu", required_argument, NULL, 'u' },
	{ "module", no_argument, NULL, 'M' },
	{ "engines", required_argument, NULL, 'e' },
	{ "cpus", required_argument, NULL, 'c' },
	{ "parallel", no_argument, NULL, 'p' },
	{ "memory", required_argument, NULL, 'm' },
	{ "append", required_argument, NULL, 'a' },
	{ "timeout", required_argument, NULL, 't' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

struct guest {
	const char *kernel, *iommu, *append, *engines;
	bool icount, parallel, module;
	uint64_t cpus, memory, timeout_ns;
};

static int set_option(struct guest *guest, int option, const char *value,
		      struct error *err)
{
	static const char *const modes[] = { "strict", "lazy" };

	switch (option) {
	case 'k':
		guest->kernel = value;
		return 0;
	case 'i':
		guest->icount = true;
		return 0;
	case 'p':
		guest->parallel = true;
		return 0;
	case 'M':
		guest->module = true;
		return 0;
	case 'e':
		guest->module = true;
		guest->engines = value;
		return 0;
	case 'u':
		guest->iommu = value;
		return parse_row("--iommu", value, modes, err);
	case 'c':
		return parse_number("--cpus", value, 1, 255, &guest->cpus, err);
	case 'm':
		if (parse_size("--memory", value, &guest->memory, err))
			return -1;
		if (guest->memory < MIN_MEMORY)
			return fail(err, "give 256M or more",
				    "a guest cannot boot with --memory %s",
				    value);
		return 0;
	case 'a':
		guest->append = value;
		return 0;
	default:
		return parse_duration("--timeout", value, &guest->timeout_ns,
				      err);
	}
}

/* Returns only on failure. */
static int boot(const struct guest *guest, char **command, struct error *err)
{
	uint64_t usual_cpus = guest->icount ? 1 : 2;
	uint64_t bytes = guest->memory / MIB * MIB;
	uint64_t seconds = howmany(guest->timeout_ns, NSEC_PER_SEC);
	const struct script_option options[] = {
		{ "KERNEL", guest->kernel },
		{ "ICOUNT", SCRIPT_FLAG(guest->icount) },
		{ "PARALLEL", SCRIPT_FLAG(guest->parallel && !guest->icount) },
		{ "MODULE", SCRIPT_FLAG(guest->module) },
		{ "ENGINES", guest->engines },
		{ "IOMMU", guest->iommu },
		{ "APPEND", guest->append },
		{ "CPUS", phrase("%" PRIu64, guest->cpus ?: usual_cpus) },
		{ "MEMORY", phrase("%" PRIu64, bytes) },
		{ "TIMEOUT", phrase("%" PRIu64, seconds) },
		{},
	};

	return script_exec("vm", options, command, err);
}

int cmd_vm(int argc, char **argv)
{
	struct guest guest = { .memory = 2048 * MIB,
			       .timeout_ns = 1800 * NSEC_PER_SEC };
	struct error err;
	int option;

	while ((option = next_option(argc, argv, "+:h", longs)) != -1) {
		if (option == '?' || option == 'h')
			return help_or_usage(option, help);
		if (set_option(&guest, option, optarg, &err) < 0)
			return bad_value(&err);
	}
	if (!guest.kernel)
		return usage_error(argv[0], "--kernel is missing");
	if (optind == argc)
		return usage_error(argv[0], "the command to run is missing");
	if (guest.icount && guest.cpus > 1)
		return usage_error(
			argv[0],
			"--icount counts the instructions of one CPU, so leave --cpus out");
	boot(&guest, argv + optind, &err);
	return error_print(&err);
}
