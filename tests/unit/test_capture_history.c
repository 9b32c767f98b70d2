// SPDX-License-Identifier: GPL-2.0-only
/* What a capture makes of records that no kernel gives on demand. */
#include <string.h>

#include "unit.h"

#include "trace/capture/history.h"
#include "trace/capture/transcript.h"

#define TREE 0xffff888000001000
#define KERNEL_INDEX 0xffffffffc0000000

struct fixture {
	struct capture_request request;
	struct history *history;
	char *text;
	size_t size;
};

#define ADD(fixture, ...) \
	history_add((fixture)->history, &(struct record){ TREE, __VA_ARGS__ })
#define SET(fixture, index, ...)                                \
	ADD(fixture, { index }, index, .path = PATH_NODE_STORE, \
	    .flags = RECORD_HAS_ENTRY | RECORD_IS_SET, __VA_ARGS__)

static void begin_with_a_tree(struct fixture *fixture)
{
	fixture->request = (struct capture_request){
		.out = open_memstream(&fixture->text, &fixture->size),
		.limit = UINT64_MAX,
	};
	fixture->history = history_begin(
		&fixture->request, &(struct capture_origin){},
		(struct history_rules){ .checks_vma_counts = true });
	ADD(fixture, .type = RECORD_NEW_OTHER);
}

static void expect_events(struct fixture *fixture, uint32_t ring_losses,
			  const char *events)
{
	history_end(fixture->history, ring_losses);
	transcript_end(&fixture->request);
	fclose(fixture->request.out);
	assert_string_equal(strchr(fixture->text, '\n') + 1, events);
	free(fixture->text);
}

static void a_tree_ends_at_its_first_kernel_address(void **state)
{
	struct fixture fixture;

	begin_with_a_tree(&fixture);
	SET(&fixture, 1, .type = RECORD_STORE);
	SET(&fixture, KERNEL_INDEX, .type = RECORD_STORE);
	SET(&fixture, 2, .type = RECORD_STORE);
	ADD(&fixture, .type = RECORD_DESTROY);
	expect_events(&fixture, 0,
		      "new 1 plain\n"
		      "set 1 0x1 0x1 node_store\n"
		      "destroy 1\n"
		      "end\n");
	assert_int_equal(fixture.request.summary.to_kernel_addresses, 2);
}

static void a_loss_comes_after_a_store_that_awaits_its_path(void **state)
{
	struct fixture fixture;

	begin_with_a_tree(&fixture);
	SET(&fixture, 1, .type = RECORD_ENTERED);
	SET(&fixture, 2, .type = RECORD_ENTERED, .lost = 3);
	expect_events(&fixture, 7,
		      "new 1 plain\n"
		      "set 1 0x1 0x1 node_store\n"
		      "lost 3\n"
		      "set 1 0x2 0x1 node_store\n"
		      "lost 4\n"
		      "end\n");
	assert_int_equal(fixture.request.summary.lost, 7);
}

static void a_skipped_probe_does_not_double_a_store_in_progress(void **state)
{
	struct fixture fixture;

	begin_with_a_tree(&fixture);
	SET(&fixture, 1, .type = RECORD_ENTERED);
	history_add_skipped(fixture.history, 2);
	SET(&fixture, 1, .type = RECORD_PATH);
	expect_events(
		&fixture, 0,
		"new 1 plain\n"
		"# the kernel skipped a probe, for some task, shortly before this\n"
		"lost 2\n"
		"set 1 0x1 0x1 node_store\n"
		"end\n");
}

static void a_wrong_count_of_vmas_is_marked_once(void **state)
{
	struct fixture fixture;

	begin_with_a_tree(&fixture);
	SET(&fixture, 1, .type = RECORD_STORE);
	SET(&fixture, 2, .type = RECORD_ENTERED);
	ADD(&fixture, { 2 }, .type = RECORD_VMA_COUNT);
	ADD(&fixture, { 1 }, .type = RECORD_VMA_COUNT);
	ADD(&fixture, { 1 }, .type = RECORD_VMA_COUNT);
	/* This fills the gap that the capture missed, so the counts agree again. */
	SET(&fixture, 2, .type = RECORD_STORE);
	ADD(&fixture, { 2 }, .type = RECORD_VMA_COUNT);
	expect_events(
		&fixture, 0,
		"new 1 plain\n"
		"set 1 0x1 0x1 node_store\n"
		"set 1 0x2 0x1 node_store\n"
		"# the kernel changed a mapping with no event, shortly before this\n"
		"lost 1\n"
		"set 1 0x2 0x1 node_store\n"
		"end\n");
	assert_int_equal(fixture.request.summary.unseen, 1);
}

static void a_full_ring_is_not_blamed_on_the_tracepoints(void **state)
{
	struct fixture fixture;

	begin_with_a_tree(&fixture);
	ADD(&fixture, { 3 }, .type = RECORD_VMA_COUNT, .lost = 3);
	expect_events(&fixture, 3, "new 1 plain\nlost 3\nend\n");
	assert_int_equal(fixture.request.summary.unseen, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_tree_ends_at_its_first_kernel_address),
		cmocka_unit_test(
			a_loss_comes_after_a_store_that_awaits_its_path),
		cmocka_unit_test(
			a_skipped_probe_does_not_double_a_store_in_progress),
		cmocka_unit_test(a_wrong_count_of_vmas_is_marked_once),
		cmocka_unit_test(a_full_ring_is_not_blamed_on_the_tracepoints),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
