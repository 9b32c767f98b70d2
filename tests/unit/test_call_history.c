// SPDX-License-Identifier: GPL-2.0-only
/* What a capture makes of IOVA calls in orders that no kernel gives on demand. */
#include <string.h>

#include "unit.h"

#include "capture/iova_line.h"
#include "capture/iova_steps.h"
#include "capture/line.h"
#include "trace/capture/call_history.h"

#define DOMAIN 0xffff888000001000
#define LIMIT 0xfff
/* The stacks of two tasks, and how far below an outer call's probe an inner one's is. */
#define ONE 0xffffc90000004000
#define OTHER 0xffffc90000010000
#define INNER 200

#define CALL(log, kind, where, ...)                                    \
	call_log_add(log, &(struct call_record){                       \
				  DOMAIN, where, 1, .granule = 4096,   \
				  .limit = LIMIT, .type = CALL_##kind, \
				  __VA_ARGS__ })

static void expect_replay_to_accept(char *text)
{
	struct iova_steps steps = {};
	uint32_t number = 0;
	char *line;

	while ((line = strsep(&text, "\n")) && *line) {
		int kind = iova_event_kind_named(capture_next_word(&line));
		struct iova_event event;
		struct error err;

		assert_int_equal(iova_event_parse(kind, line, &event, &err), 0);
		assert_int_equal(iova_steps_add(&steps, &event, ++number, &err),
				 0);
	}
	iova_steps_free(&steps);
}

static void expect_lines(struct call_log *log, const char *lines)
{
	char *text;
	size_t size;
	struct capture_request request = { open_memstream(&text, &size),
					   .limit = UINT64_MAX };

	call_history_write(&request, log);
	fclose(request.out);
	assert_string_equal(text, lines);
	expect_replay_to_accept(text);
	free(text);
	call_log_free(log);
}

static void set_listed(struct call_log *log, const struct listed_range *ranges,
		       size_t count)
{
	struct logged_domain *domain = log->domains;

	for_each_in(range, ranges, count)
		*APPEND(domain->listed, domain->nr_listed) = *range;
	domain->is_listed = true;
}

static void a_cached_call_stands_where_its_search_did(void **state)
{
	struct call_log log = { .most_calls = 100 };

	CALL(&log, INIT_DOMAIN, ONE);
	/* Another task's own failure comes between one's two searches. */
	CALL(&log, ALLOC, ONE - INNER, .pages = 4, .flag = true);
	CALL(&log, ALLOC, OTHER, .pages = 4, .flag = true);
	CALL(&log, ALLOC, ONE - INNER, .pfn = 0x20, .pages = 4, .flag = true);
	CALL(&log, ALLOC, OTHER, .pfn = 0x10, .pages = 5);
	CALL(&log, ALLOC_FAST, ONE, .pfn = 0x20, .pages = 3, .flag = true);
	CALL(&log, FREE_FAST, ONE, .pfn = 0x20, .pages = 3);
	CALL(&log, FREE, ONE - INNER, .pfn = 0x20);
	CALL(&log, FREE, OTHER, .pfn = 0x12);
	expect_lines(&log, "domain 1 4096 0x1\n"
			   "alloc 1 failed 4 0xfff\n"
			   "alloc-fast 1 0x20 3 0xfff\n"
			   "alloc 1 0x10 5 0xfff unaligned\n"
			   "free-fast 1 0x20\n"
			   "free 1 0x10\n");
}

static void earlier_ranges_come_from_the_list_and_the_calls(void **state)
{
	/* The second was allocated in the capture, and 0x40 freed before the listing. */
	static const struct listed_range listed[] = {
		{ 0x80, 0x8f }, { 0x70, 0x73 }, { 0x60, 0x60 }, { 0x50, 0x57 }
	};
	struct call_log log = { .most_calls = 100 };

	CALL(&log, FREE_FAST, ONE, .pfn = 0x40, .pages = 3);
	CALL(&log, ALLOC, ONE, .pfn = 0x70, .pages = 4, .flag = true);
	CALL(&log, ALLOC_FAST, OTHER, .pfn = 0x60, .pages = 1, .cpu = 2);
	CALL(&log, FREE, ONE, .pfn = 0x50);
	set_listed(&log, listed, ARRAY_SIZE(listed));
	expect_lines(&log, "domain 1 4096 0x1\n"
			   "held 1 0x80 16\n"
			   "held 1 0x60 1\n"
			   "held 1 0x50 8\n"
			   "held 1 0x40 4\n"
			   "cursor 1 0x70\n"
			   "cached 1 0x60 cpu=2\n"
			   "free-fast 1 0x40\n"
			   "alloc 1 0x70 4 0xfff\n"
			   "alloc-fast 1 0x60 1 0xfff no-flush cpu=2\n"
			   "free 1 0x50\n");
}

static void each_cursor_is_where_its_first_search_ended(void **state)
{
	static const struct listed_range listed[] = { { 0xa0, 0xbf } };
	struct call_log log = { .most_calls = 100 };

	/* Neither a cache hit nor a failure says where the cursor was. */
	CALL(&log, ALLOC_FAST, OTHER, .pfn = 0x900, .pages = 1, .flag = true);
	CALL(&log, ALLOC, ONE, .pages = 64, .flag = true);
	CALL(&log, ALLOC, ONE, .pfn = 0x100000, .pages = 1, .flag = true);
	CALL(&log, ALLOC, ONE, .pfn = 0x800, .pages = 1, .flag = true);
	CALL(&log, ALLOC, ONE, .pfn = 0x7ff, .pages = 1, .flag = true);
	set_listed(&log, listed, ARRAY_SIZE(listed));
	expect_lines(&log, "domain 1 4096 0x1\n"
			   "held 1 0x900 1\n"
			   "held 1 0xa0 32\n"
			   "cursor 1 0x800\n"
			   "cursor 1 0x100000\n"
			   "cached 1 0x900\n"
			   "alloc-fast 1 0x900 1 0xfff\n"
			   "alloc 1 failed 64 0xfff\n"
			   "alloc 1 0x100000 1 0xfff\n"
			   "alloc 1 0x800 1 0xfff\n"
			   "alloc 1 0x7ff 1 0xfff\n");
}

static void a_guessed_size_makes_a_domain_partial(void **state)
{
	struct call_log log = { .most_calls = 100 };

	CALL(&log, FREE, ONE, .pfn = 0x50);
	set_listed(&log, NULL, 0);
	expect_lines(&log, "domain 1 4096 0x1 partial\n"
			   "held 1 0x50 1\n"
			   "free 1 0x50\n");
}

static void calls_with_no_other_half_are_counted_as_lost(void **state)
{
	struct call_log log = { .most_calls = 100 };

	CALL(&log, INIT_DOMAIN, ONE);
	CALL(&log, ALLOC, ONE, .pfn = 0x10, .pages = 8, .flag = true);
	CALL(&log, ALLOC, ONE, .pfn = 0x14, .pages = 4, .flag = true);
	CALL(&log, FREE_FAST, ONE, .pfn = 0x30, .pages = 1);
	expect_lines(&log, "domain 1 4096 0x1\n"
			   "alloc 1 0x10 8 0xfff\n"
			   "free 1 0x10\n"
			   "alloc 1 0x14 4 0xfff\n"
			   "calls-lost 2\n");
}

static void a_domain_in_the_same_memory_is_a_new_one(void **state)
{
	struct call_log log = { .most_calls = 4 };

	CALL(&log, INIT_DOMAIN, ONE);
	CALL(&log, PUT_DOMAIN, ONE);
	CALL(&log, INIT_DOMAIN, ONE);
	CALL(&log, ALLOC, ONE, .pfn = 0x10, .pages = 8, .flag = true);
	CALL(&log, FREE, ONE, .pfn = 0x10);
	expect_lines(&log, "domain 1 4096 0x1\n"
			   "domain-end 1\n"
			   "domain 2 4096 0x1\n"
			   "calls-full\n");
}

/* As vdpa's simulator has it. */
static void a_page_may_be_one_byte(void **state)
{
	struct call_log log = { .most_calls = 100 };
	struct call_record record = { DOMAIN, ONE, .granule = 1,
				      .type = CALL_INIT_DOMAIN };

	call_log_add(&log, &record);
	record.type = CALL_ALLOC;
	record.limit = UINT64_MAX - 1;
	record.pages = 4096;
	record.pfn = 0xffffffffffffe000;
	record.flag = true;
	call_log_add(&log, &record);
	expect_lines(&log,
		     "domain 1 1 0x1\n"
		     "alloc 1 0xffffffffffffe000 4096 0xfffffffffffffffe\n");
}

static void a_range_that_does_not_suit_the_cache_is_freed_past_it(void **state)
{
	struct call_log log = { .most_calls = 100 };

	CALL(&log, INIT_DOMAIN, ONE);
	CALL(&log, ALLOC, ONE, .pfn = 0x11, .pages = 3);
	CALL(&log, FREE_FAST, ONE, .pfn = 0x11, .pages = 3);
	expect_lines(&log, "domain 1 4096 0x1\n"
			   "alloc 1 0x11 3 0xfff unaligned\n"
			   "free 1 0x11\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cached_call_stands_where_its_search_did),
		cmocka_unit_test(
			earlier_ranges_come_from_the_list_and_the_calls),
		cmocka_unit_test(each_cursor_is_where_its_first_search_ended),
		cmocka_unit_test(a_guessed_size_makes_a_domain_partial),
		cmocka_unit_test(calls_with_no_other_half_are_counted_as_lost),
		cmocka_unit_test(a_domain_in_the_same_memory_is_a_new_one),
		cmocka_unit_test(a_page_may_be_one_byte),
		cmocka_unit_test(
			a_range_that_does_not_suit_the_cache_is_freed_past_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
