// SPDX-License-Identifier: GPL-2.0-only
#include "bpf/shared.h"
#include "trace/programs.h"

#include "breakpoint.skel.h"
#include "breakpoint_detail.skel.h"
#include "cgroup.skel.h"
#include "classic.skel.h"
#include "classic_detail.skel.h"
#include "contention_detail.skel.h"
#include "engine.skel.h"
#include "engine_detail.skel.h"
#include "follow.skel.h"
#include "iova.skel.h"
#include "iova_detail.skel.h"
#include "module.skel.h"
#include "module_detail.skel.h"
#include "tracepoint.skel.h"
#include "tracepoint_detail.skel.h"

#define VARIANTS(plain, detail)                                 \
	{                                                       \
		plain##_bpf__elf_bytes, detail##_bpf__elf_bytes \
	}

/* Every object has one constant, struct config, so a skeleton is needed for its bytes alone. */
static const void *(*const variants[][2])(size_t *size) = {
	[PROGRAMS_BREAKPOINT] = VARIANTS(breakpoint, breakpoint_detail),
	[PROGRAMS_CGROUP] = VARIANTS(cgroup, cgroup),
	[PROGRAMS_CLASSIC] = VARIANTS(classic, classic_detail),
	[PROGRAMS_CONTENTION] = VARIANTS(contention_detail, contention_detail),
	[PROGRAMS_ENGINE] = VARIANTS(engine, engine_detail),
	[PROGRAMS_FOLLOW] = VARIANTS(follow, follow),
	[PROGRAMS_IOVA] = VARIANTS(iova, iova_detail),
	[PROGRAMS_MODULE] = VARIANTS(module, module_detail),
	[PROGRAMS_TRACEPOINT] = VARIANTS(tracepoint, tracepoint_detail),
};

const void *programs_bytes(enum programs programs, bool detail, size_t *size)
{
	return variants[programs][detail](size);
}
