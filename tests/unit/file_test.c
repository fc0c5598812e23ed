#include "scratch_arena.h"
#include "temporary_file.h"

// The content, or else the error.
static Slice read_at_most(Slice path, size_t max_size) {
    Buffer content = {0};
    Error error;
    bool read = file_read(path, max_size, &content, &arena, &error);
    Slice bytes = buffer_finish(&content, &arena);
    return read ? bytes : error.message;
}

TEST(a_file_is_read_up_to_the_limit) {
    Slice content = nest("12345678", "", "", 1 << 17);
    assert_true(slice_equal(read_at_most(temporary_file("", content), content.len), content));
    Slice longer = temporary_file("", nest("12345678", "9", "", 1 << 17));
    assert_slice_equal(read_at_most(longer, content.len), "it is over the limit of 1 MiB");
    assert_slice_equal(read_at_most(SLICE("/dev/zero"), content.len),
                       "it is over the limit of 1 MiB");
}

TEST(an_unreadable_path_gets_its_cause) {
    assert_slice_equal(read_at_most(SLICE("missing"), 9), "no such file");
    assert_slice_equal(read_at_most(SLICE("."), 9), "it is a directory");
    assert_slice_equal(read_at_most(SLICE(".\0x"), 9), "a path cannot hold a NUL byte");
}

TEST(paths_split_and_join) {
    assert_slice_equal(file_directory(SLICE("a/b/c.yaml")), "a/b");
    assert_slice_equal(file_directory(SLICE("/c")), "/");
    assert_slice_equal(file_directory(SLICE("c")), "");
    assert_slice_equal(file_name(SLICE("a/c.yaml")), "c.yaml");
    assert_slice_equal(file_join(&arena, SLICE("a"), SLICE("b")), "a/b");
    assert_slice_equal(file_join(&arena, SLICE("a"), SLICE("/b")), "/b");
    assert_slice_equal(file_join(&arena, SLICE(""), SLICE("b")), "b");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_read_up_to_the_limit),
        cmocka_unit_test(an_unreadable_path_gets_its_cause),
        cmocka_unit_test(paths_split_and_join),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
