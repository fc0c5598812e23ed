#include "scratch_arena.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/table.h"

static Buffer released;

static void note_release(void *name) {
    buffer_append_byte(&released, *(char *)name);
}

TEST(allocations_are_aligned_and_do_not_overlap) {
    uint64_t seed = 5, storage[8];
    Arena own = arena_over(storage, sizeof storage);
    Slice blocks[200];
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        size_t size = random_below(&seed, i % 10 == 9 ? 20000 : 40);
        blocks[i] = (Slice){memset(arena_alloc(&own, size), (int)i, size), size};
        assert_int_equal((uintptr_t)blocks[i].data % ARENA_ALIGNMENT, 0);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        for (size_t at = 0; at < blocks[i].len; at++)
            assert_int_equal((unsigned char)blocks[i].data[at], i);
    }
    arena_free(&own);
}

TEST(large_arenas_keep_their_bytes_as_pages_are_reused_and_trimmed) {
    enum { BLOCK = 100000, BLOCKS = 60 };
    for (int round = 0; round < 3; round++) {
        Arena arenas[2] = {0};
        const char *blocks[2 * BLOCKS];
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = memset(arena_alloc(&arenas[i % 2], BLOCK), (int)i, BLOCK);
        arena_free(&arenas[1]);
        if (round == 1)
            memory_trim();
        for (size_t i = 0; i < COUNT_OF(blocks); i += 2) {
            assert_int_equal(blocks[i][0], i);
            assert_int_equal(blocks[i][BLOCK - 1], i);
        }
        arena_free(&arenas[0]);
    }
}

TEST(a_rewind_releases_only_what_came_after_its_mark) {
    static char names[] = "abc";
    Arena own = {0};
    arena_on_release(&own, note_release, &names[0]);
    Arena mark = own;
    arena_on_release(&own, note_release, &names[1]);
    arena_on_release(&own, note_release, &names[2]);
    arena_rewind(&own, mark);
    assert_slice_equal(buffer_slice(&released), "cb");
    arena_free(&own);
    assert_slice_equal(buffer_finish(&released, &arena), "cba");
}

TEST(a_buffer_keeps_what_fits_below_its_ceiling) {
    Buffer buffer = {.ceiling = 5};
    buffer_format(&buffer, "%s", "ab");
    buffer_append_unsigned(&buffer, 123);
    assert_false(buffer.overflowed);
    buffer_append_byte(&buffer, '!');
    assert_true(buffer.overflowed);
    assert_slice_equal(buffer_slice(&buffer), "ab123");
    buffer_clear(&buffer);
    assert_null(buffer_reserve(&buffer, 6));
    buffer_append_repeated(&buffer, 'x', 9);
    assert_slice_equal(buffer_finish(&buffer, &arena), "xxxxx");
}

TEST(a_blob_lives_until_its_last_reference_goes) {
    Buffer buffer = {0};
    buffer_append_text(&buffer, "body");
    Blob *blob = blob_adopt(&buffer);
    assert_int_equal(buffer.len, 0);
    Arena own = {0};
    blob_release_with(blob_retain(blob), &own);
    arena_free(&own);
    assert_slice_equal(blob_bytes(blob), "body");
    blob_release(blob);
}

TEST(a_table_finds_what_was_added) {
    Table table = {0};
    for (size_t i = 0; i < 500; i++)
        table_add(&table, arena_format(&arena, "%zu", i))->index = i;
    table_add(&table, (Slice){0})->index = 77;
    for (size_t i = 0; i < 500; i++)
        assert_int_equal(table_find(&table, arena_format(&arena, "%zu", i))->index, i);
    assert_int_equal(table_find(&table, SLICE(""))->index, 77);
    assert_null(table_find(&table, SLICE("500")));
    table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_are_aligned_and_do_not_overlap),
        cmocka_unit_test(large_arenas_keep_their_bytes_as_pages_are_reused_and_trimmed),
        cmocka_unit_test(a_rewind_releases_only_what_came_after_its_mark),
        cmocka_unit_test(a_buffer_keeps_what_fits_below_its_ceiling),
        cmocka_unit_test(a_blob_lives_until_its_last_reference_goes),
        cmocka_unit_test(a_table_finds_what_was_added),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
