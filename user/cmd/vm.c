// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/phrase.h"
#include "cmd/arch_option.h"
#include "cmd/cmd.h"
#include "cmd/vm_check.h"
#include "process/counter_rate.h"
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
	"                        uname prints it), a .deb, an image or a build folder\n"
	"  --arch arm64          emulate that. The guest then has maplescope, a shell and\n"
	"                        this machine's files in /host. 7.3-16k has 16 KiB pages\n"
	"  --packages A,B        with --arch: more of Debian's packages for the guest\n"
	"  --icount              count instructions instead of time, on one CPU\n"
	"  --iommu strict|lazy   add an IOMMU, with empty disks behind it: /dev/vda,\n"
	"                        /dev/nvme0n1, and /dev/vdb for bench iova-stall\n"
	"  --keep-writes         /dev/vda and /dev/nvme0n1 read back what was written\n"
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
	"A kernel whose configuration shows that it would fail is not booted.\n"
	"\n"
	"Example:\n"
	"  maplescope vm --kernel 7.1 -- maplescope record -- maplescope bench mmap\n";

struct guest {
	const char *kernel, *iommu, *append, *engines, *arch, *packages;
	bool icount, parallel, module, keep_writes;
	uint64_t cpus, memory, timeout_ns;
};

static int set_memory(const struct option_row *row, const char *value,
		      struct error *err)
{
	uint64_t *bytes = row->context;

	if (parse_size("--memory", value, bytes, err))
		return -1;
	if (*bytes < MIN_MEMORY)
		return fail(err, "give 256M or more",
			    "a guest cannot boot with --memory %s", value);
	return 0;
}

/* Returns only on failure. */
static int boot(const struct guest *guest, char **command, struct error *err)
{
	uint64_t usual_cpus = guest->icount ? 1 : 2;
	uint64_t bytes = guest->memory / MIB * MIB;
	uint64_t seconds = howmany(guest->timeout_ns, NSEC_PER_SEC);
	const struct script_option options[] = {
		{ "KERNEL", guest->kernel },
		{ "ARCH", guest->arch },
		{ "PACKAGES", guest->packages },
		{ "ICOUNT", SCRIPT_FLAG(guest->icount) },
		{ "PARALLEL", SCRIPT_FLAG(guest->parallel && !guest->icount) },
		{ "MODULE", SCRIPT_FLAG(guest->module || guest->engines) },
		{ "ENGINES", guest->engines },
		{ "IOMMU", guest->iommu },
		{ "KEEP_WRITES", SCRIPT_FLAG(guest->keep_writes) },
		{ "APPEND", guest->append },
		{ "CPUS", phrase("%" PRIu64, guest->cpus ?: usual_cpus) },
		{ "MEMORY", phrase("%" PRIu64, bytes) },
		{ "COUNTER_KHZ", phrase("%" PRIu64, counter_rate_khz()) },
		{ "TIMEOUT", phrase("%" PRIu64, seconds) },
		{},
	};

	return script_exec("vm", options, command, err);
}

int cmd_vm(int argc, char **argv)
{
	static const char *const modes[] = { "strict", "lazy" };
	struct guest guest = { .memory = 2048 * MIB,
			       .timeout_ns = 1800 * NSEC_PER_SEC };
	const char *fetched_kernel = NULL;
	const struct option_row rows[] = {
		{ "kernel", .text = &guest.kernel },
		{ "arch", .text = &guest.arch, .choices = CHOICES(arch_names) },
		{ "packages", .text = &guest.packages },
		{ "icount", .flag = &guest.icount },
		{ "iommu", .text = &guest.iommu, .choices = CHOICES(modes) },
		{ "keep-writes", .flag = &guest.keep_writes },
		{ "module", .flag = &guest.module },
		{ "engines", .text = &guest.engines },
		{ "cpus", .number = &guest.cpus, .min = 1, .max = 255 },
		{ "parallel", .flag = &guest.parallel },
		{ "memory", .then = set_memory, .context = &guest.memory },
		{ "append", .text = &guest.append },
		{ "timeout", .duration = &guest.timeout_ns },
		/* Not for users: scripts/vm calls back with it, once it has the kernel. */
		{ "fetched-kernel", .text = &fetched_kernel },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_FIRST, help);
	struct error err;

	if (status >= 0)
		return status;
	if (fetched_kernel)
		return vm_check_kernel(fetched_kernel, guest.iommu,
				       guest.module);
	if (!guest.kernel)
		return usage_error(argv[0], "--kernel is missing");
	if (optind == argc)
		return usage_error(argv[0], "the command to run is missing");
	if (guest.icount && guest.cpus > 1)
		return usage_error(
			argv[0],
			"--icount counts the instructions of one CPU, so leave --cpus out");
	if (guest.keep_writes && !guest.iommu)
		return usage_error(
			argv[0],
			"--keep-writes is about the disks that --iommu adds, so give that too");
	boot(&guest, argv + optind, &err);
	return error_print(&err);
}
