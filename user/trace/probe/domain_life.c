// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>

#include "trace/probe/attach_point.h"
#include "trace/probe/calls.h"
#include "trace/probe/domain_life.h"
#include "trace/probe/domain_maps.h"

#include "domain_life.skel.h"

/* These tell which device has a domain. A kernel has only some of them. */
static const char *const mappers[] = { "iommu_dma_map_sg", "iommu_dma_map_page",
				       "iommu_dma_map_phys", "iommu_dma_alloc",
				       "dma_iova_try_alloc" };

/* A function at whose start a program runs. */
struct mark {
	const char *function;
	struct entry_programs programs;
	bool ends_domain; /* or else it frees a range */
	bool only_in_kernel, wanted;
	struct bpf_link **kprobes; /* which the object owns */
	size_t nr_kprobes;
};

#define NR_MARKS 3

struct domain_life {
	struct probe probe; /* only its object is used */
	struct domain_life_bpf *skel; /* NULL if it is not loaded */
	struct mark marks[NR_MARKS];
	enum kprobe_kind kprobe_kind;
	bool kernel_by_fentry;
};

static void list_marks(struct domain_life *life, struct domain_life_bpf *skel)
{
	const struct mark marks[NR_MARKS] = {
		{ "put_iova_domain", ENTRY_PROGRAMS_OF(skel, end_domain),
		  .ends_domain = true, .wanted = true },
		{ "free_iova_fast", ENTRY_PROGRAMS_OF(skel, free_to_cache),
		  .wanted = true },
		/* It matters only to the table of held ranges. */
		{ "__free_iova", ENTRY_PROGRAMS_OF(skel, free_entry),
		  .only_in_kernel = true,
		  .wanted = life->probe.session->config.stacks },
	};

	for (int i = 0; i < NR_MARKS; i++)
		life->marks[i] = marks[i];
}

static int load(struct domain_life *life, struct domain_life_bpf *skel)
{
	const struct session *session = life->probe.session;
	struct object *object = &life->probe.object;

	for_each_in(mark, life->marks, NR_MARKS) {
		if (!mark->wanted)
			continue;
		if (life->kernel_by_fentry) {
			if (attach_point_set(object, mark->programs.fentry,
					     mark->function))
				return -1;
			program_enable(mark->programs.fentry);
		}
		if (life->kernel_by_fentry &&
		    (mark->only_in_kernel || session->control.fd < 0))
			continue;
		kprobe_prepare(life->kprobe_kind, mark->programs.kprobe, false);
		program_enable(mark->programs.kprobe);
	}
	if (session->kernel.iova && kprobes_exist(KPROBE_PERF) &&
	    type_index_find(kernel_types_index(session->types),
			    "iommu_dma_cookie", BTF_KIND_STRUCT, 0))
		program_enable(skel->progs.name_domain);
	program_enable(skel->progs.census_at_stop);
	return object_load(object);
}

struct domain_life *domain_life_create(struct session *session, bool by_kprobe)
{
	struct domain_life *life = xcalloc(1, sizeof(*life));
	struct domain_life_bpf *skel;
	struct error ignored;

	life->probe.session = session;
	life->kernel_by_fentry = !by_kprobe && session->kernel.iova;
	life->kprobe_kind = session->kernel.kprobe_multi ? KPROBE_MULTI :
							   KPROBE_PERF;
	skel = PROBE_OPEN(&life->probe, domain_life, 1, &ignored);
	if (!skel || domain_maps_share(&life->probe.object, &ignored))
		return life;
	list_marks(life, skel);
	if (load(life, skel))
		return life;
	life->skel = skel;
	if (bpf_program__autoload(skel->progs.name_domain))
		for_each_in(mapper, mappers, ARRAY_SIZE(mappers))
			object_keep(&life->probe.object,
				    bpf_program__attach_kprobe(
					    skel->progs.name_domain, false,
					    *mapper));
	return life;
}

void domain_life_close(struct domain_life *life)
{
	object_close(&life->probe.object);
	for_each_in(mark, life->marks, NR_MARKS)
		free(mark->kprobes);
	free(life);
}

static bool keep_kprobe(struct domain_life *life, struct mark *mark,
			struct bpf_link *link)
{
	if (object_keep(&life->probe.object, link))
		return false;
	*APPEND(mark->kprobes, mark->nr_kprobes) = link;
	return true;
}

/* For each link the kernel goes through all its functions, so one serves all if it can. */
static bool attach_kprobes(struct domain_life *life, struct mark *mark,
			   const char *const *prefixes, size_t count)
{
	const char *names[NR_ALLOCATOR_SLOTS];
	LIBBPF_OPTS(bpf_kprobe_multi_opts, options, .syms = names,
		    .cnt = count);
	struct bpf_program *program = mark->programs.kprobe;

	for (size_t i = 0; i < count; i++)
		names[i] = phrase("%s%s", prefixes[i], mark->function);
	if (count && life->kprobe_kind == KPROBE_MULTI)
		return keep_kprobe(life, mark,
				   kprobe_attach_multi(program, &options));
	for_each_in(name, names, count)
		if (!keep_kprobe(life, mark,
				 kprobe_attach_entry(KPROBE_PERF, program,
						     *name)))
			return false;
	return true;
}

static bool attach_in_kernel(struct domain_life *life, struct mark *mark)
{
	if (!life->kernel_by_fentry)
		return attach_kprobes(life, mark, &(const char *){ "" }, 1);
	return !object_keep(&life->probe.object,
			    bpf_program__attach_trace(mark->programs.fentry));
}

bool domain_life_follow_kernel(struct domain_life *life)
{
	for_each_in(mark, life->marks, NR_MARKS)
		if (!life->skel ||
		    (mark->wanted && !attach_in_kernel(life, mark)))
			return false;
	return true;
}

bool domain_life_follow_module(struct domain_life *life,
			       const char *const *prefixes, size_t count)
{
	for_each_in(mark, life->marks, NR_MARKS)
		if (!life->skel ||
		    (!mark->only_in_kernel &&
		     !attach_kprobes(life, mark, prefixes, count)))
			return false;
	return true;
}

struct missed_calls domain_life_missed(const struct domain_life *life)
{
	struct missed_calls missed = {};

	for_each_in(mark, life->marks, life->skel ? NR_MARKS : 0) {
		uint64_t *sum = mark->ends_domain ? &missed.ends :
						    &missed.frees;

		*sum += program_misses(mark->programs.fentry) +
			program_misses(mark->programs.kprobe);
		for (size_t i = 0; i < mark->nr_kprobes; i++)
			*sum += kprobe_missed(life->kprobe_kind,
					      mark->kprobes[i], false);
	}
	return missed;
}

/* If it fails, the domain is left without a reading. */
void domain_life_take_census(const struct domain_life *life, __u32 number)
{
	LIBBPF_OPTS(bpf_test_run_opts, options, .ctx_in = &number,
		    .ctx_size_in = sizeof(number));

	bpf_prog_test_run_opts(
		bpf_program__fd(life->skel->progs.census_at_stop), &options);
}
