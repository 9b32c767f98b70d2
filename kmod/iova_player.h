/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_PLAYER_H
#define KMOD_IOVA_PLAYER_H

/*
 * Plays the steps of a capture on one IOVA allocator. The module and the shim of
 * "maplescope replay" both use it. Each defines ms_now() first, and puts the player on
 * a step's CPU.
 */

#include "kmod/allocator.h"
#include "kmod/uapi.h"

struct iova_player {
	const struct ms_iova_allocator *allocator;
	/* Both start zeroed, with room for every index in a step. */
	struct ms_domain **domains;
	unsigned long *pfns; /* what each range got in this play; 0 for nothing */
};

static __always_inline unsigned long
play_alloc(const struct iova_player *player, const struct ms_iova_step *step)
{
	struct ms_domain *domain = player->domains[step->domain];

	if (step->action == MS_IOVA_ALLOC_FAST)
		return player->allocator->alloc_fast(
			domain, step->pages, step->pfn,
			!(step->flags & MS_IOVA_NO_FLUSH));
	return player->allocator->alloc(domain, step->pages, step->pfn,
					!(step->flags & MS_IOVA_UNALIGNED));
}

static __always_inline void play_free(const struct iova_player *player,
				      const struct ms_iova_step *step,
				      unsigned long pfn)
{
	struct ms_domain *domain = player->domains[step->domain];

	if (step->action == MS_IOVA_FREE)
		player->allocator->free(domain, pfn);
	else
		player->allocator->free_fast(domain, pfn, step->pages);
}

/* An allocation or a free. A free is left out if its allocation failed in this play. */
static __always_inline struct ms_iova_outcome
play_call(const struct iova_player *player, const struct ms_iova_step *step)
{
	unsigned long *kept = &player->pfns[step->range], pfn;
	u64 start, ns;

	if (!MS_IOVA_IS_ALLOC(step->action)) {
		pfn = *kept;
		if (!pfn)
			return (struct ms_iova_outcome){};
		*kept = 0;
		start = ms_now();
		play_free(player, step, pfn);
		return (struct ms_iova_outcome){ pfn, ms_now() - start };
	}
	start = ms_now();
	pfn = play_alloc(player, step);
	ns = ms_now() - start;
	if (!(step->flags & MS_IOVA_FAILED))
		*kept = pfn;
	else if (pfn)
		/* The captured caller got nothing, so no later step frees this. */
		player->allocator->free(player->domains[step->domain], pfn);
	return (struct ms_iova_outcome){ pfn, ns };
}

/*
 * The rbtree's reserve walks over every range, while an allocation just below the last
 * one takes a single step. So ranges that come highest first are placed quickly.
 */
static inline bool play_hold(const struct iova_player *player,
			     const struct ms_iova_step *step)
{
	const struct ms_iova_allocator *allocator = player->allocator;
	struct ms_domain *domain = player->domains[step->domain];
	unsigned long last = step->pfn + step->pages - 1, pfn = 0;

	if (!(step->flags & MS_IOVA_BELOW_START))
		pfn = allocator->alloc(domain, step->pages, last, false);
	player->pfns[step->range] = step->pfn;
	if (pfn && pfn == step->pfn)
		return true;
	if (pfn)
		allocator->free(domain, pfn);
	return allocator->reserve(domain, step->pfn, last);
}

/*
 * Placing the held ranges leaves the rbtree's cursor on the lowest. A reserve does not
 * move it, and a free moves it up to the range above the one that was freed.
 */
static inline bool play_move_cursor(const struct iova_player *player,
				    const struct ms_iova_step *step)
{
	struct ms_domain *domain = player->domains[step->domain];

	if (!step->pfn)
		return true;
	if (!player->allocator->reserve(domain, step->pfn, step->pfn))
		return false;
	player->allocator->free(domain, step->pfn);
	return true;
}

/* Any step that is not a call. Returns false if memory ran out. */
static inline bool play_setup(const struct iova_player *player,
			      const struct ms_iova_step *step)
{
	const struct ms_iova_allocator *allocator = player->allocator;
	struct ms_domain **domain = &player->domains[step->domain];

	switch (step->action) {
	case MS_IOVA_CREATE:
		*domain = allocator->create_with(step->pages, step->pfn);
		return *domain;
	case MS_IOVA_DESTROY:
		allocator->destroy(*domain);
		*domain = NULL;
		return true;
	case MS_IOVA_HOLD:
		return play_hold(player, step);
	case MS_IOVA_MOVE_CURSOR:
		return play_move_cursor(player, step);
	case MS_IOVA_CACHE:
		play_call(player, step);
		return true;
	default:
		return allocator->reserve(*domain, step->pfn,
					  step->pfn + step->pages - 1);
	}
}

static inline void play_end(const struct iova_player *player,
			    unsigned int nr_domains)
{
	for (unsigned int i = 0; i < nr_domains; i++) {
		if (player->domains[i])
			player->allocator->destroy(player->domains[i]);
		player->domains[i] = NULL;
	}
}

#endif
