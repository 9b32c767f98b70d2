// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "trace/probe/domain_maps.h"

/* More than a hash map ever has in one bucket, which a batch must hold whole. */
#define BATCH_SIZE 1024
#define DOMAINS_SIZE (MAX_DOMAINS * sizeof(struct domain))

enum {
	DOMAINS,
	DOMAIN_NUMBERS,
	HELD_RANGES,
	CPU_MARKS,
	DEVICES,
	QUEUE_LOCKS,
	NR_MAPS,
};

static const char *const names[NR_MAPS] = {
	[DOMAINS] = "domains",	       [DOMAIN_NUMBERS] = "domain_numbers",
	[HELD_RANGES] = "held_ranges", [CPU_MARKS] = "cpu_marks",
	[DEVICES] = "devices",	       [QUEUE_LOCKS] = "queue_locks",
};

struct domain_maps {
	int fds[NR_MAPS]; /* -1 until an object has it */
	struct domain *domains;
};

static int create_like(const struct bpf_map *map)
{
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .map_flags = bpf_map__map_flags(map));

	return bpf_map_create(bpf_map__type(map), bpf_map__name(map),
			      bpf_map__key_size(map), bpf_map__value_size(map),
			      bpf_map__max_entries(map), &options);
}

static int share_map(struct session *session, struct bpf_map *map, int which)
{
	struct domain_maps *maps = session->domain_maps;

	if (which == HELD_RANGES && !session->config.stacks)
		bpf_map__set_max_entries(map, 1);
	if (maps->fds[which] < 0)
		maps->fds[which] = create_like(map);
	if (maps->fds[which] < 0 || bpf_map__reuse_fd(map, maps->fds[which]))
		return -1;
	if (which == DOMAINS && !maps->domains)
		maps->domains = map_into_memory(map);
	return which == DOMAINS && !maps->domains ? -1 : 0;
}

int domain_maps_share(struct object *object, struct error *err)
{
	struct session *session = object->session;

	if (session->config.detail && !session->domain_maps) {
		session->domain_maps = xcalloc(1, sizeof(struct domain_maps));
		for_each_in(fd, session->domain_maps->fds, NR_MAPS)
			*fd = -1;
	}
	for (int which = 0; which < NR_MAPS; which++) {
		struct bpf_map *map =
			bpf_object__find_map_by_name(object->bpf, names[which]);

		if (map && !session->config.detail)
			bpf_map__set_autocreate(map, false);
		else if (map && share_map(session, map, which))
			return fail(
				err, SEE_DEBUG,
				"cannot make the maps for IOVA domains (%s)",
				strerror(errno));
	}
	return 0;
}

void domain_maps_close(struct domain_maps *maps)
{
	if (!maps)
		return;
	if (maps->domains)
		munmap(maps->domains, DOMAINS_SIZE);
	for_each_in(fd, maps->fds, NR_MAPS)
		if (*fd >= 0)
			close(*fd);
	free(maps);
}

const struct domain *domain_maps_domains(const struct session *session,
					 size_t *count)
{
	*count = MIN(session->shared->nr_domains, MAX_DOMAINS);
	return session->domain_maps->domains;
}

struct held_entry *domain_maps_take_held(const struct session *session,
					 size_t *count)
{
	struct held_key keys[BATCH_SIZE];
	struct held_range ranges[BATCH_SIZE];
	struct held_entry *held = NULL;
	__u32 position = 0, taken;
	int error = 0;

	/* The last batch comes with ENOENT. */
	for (*count = 0; !error;) {
		taken = BATCH_SIZE;
		error = bpf_map_lookup_and_delete_batch(
			session->domain_maps->fds[HELD_RANGES], &position,
			&position, keys, ranges, &taken, NULL);
		if (error && error != -ENOENT) {
			notice("cannot read which IOVA ranges are held (%s); free some memory and record again",
			       strerror(-error));
			break;
		}
		held = xreallocarray(held, *count + taken + 1, sizeof(*held));
		for (__u32 i = 0; i < taken; i++)
			held[(*count)++] =
				(struct held_entry){ keys[i], ranges[i] };
	}
	return held;
}

void domain_maps_clear(const struct session *session)
{
	struct domain_maps *maps = session->domain_maps;
	int numbers = maps->fds[DOMAIN_NUMBERS];
	size_t nr_held;
	__u64 address;

	while (!bpf_map_get_next_key(numbers, NULL, &address) &&
	       !bpf_map_delete_elem(numbers, &address))
		;
	memset(maps->domains, 0, DOMAINS_SIZE);
	free(domain_maps_take_held(session, &nr_held));
}
