#include "testing.h"

#include "base/buffer.h"
#include "openapi/router.h"

#include <fnmatch.h>

enum { ROUNDS = 20000, MAX_PIECES = 7 };

// The same route as a template and as a shell pattern.
static void draw_route(uint64_t *seed, Buffer *template, Buffer *glob) {
    static const char *const pieces[][2] = {{"a", "a"}, {"b", "b"}, {"{id}", "?*"}, {"/", "/"}};
    for (size_t count = random_below(seed, MAX_PIECES); count > 0; count--) {
        size_t piece = random_below(seed, COUNT_OF(pieces));
        buffer_append_text(template, pieces[piece][0]);
        buffer_append_text(glob, pieces[piece][1]);
    }
}

TEST(a_template_matches_what_its_shell_pattern_does) {
    uint64_t seed = 1;
    size_t matches = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        Arena arena = {0};
        Buffer template = {0}, glob = {0}, path = {0};
        buffer_append_byte(&template, '/');
        buffer_append_byte(&glob, '/');
        buffer_append_byte(&path, '/');
        draw_route(&seed, &template, &glob);
        for (size_t count = random_below(&seed, MAX_PIECES); count > 0; count--)
            buffer_append_byte(&path, "aabb/"[random_below(&seed, 5)]);
        Slice route = buffer_finish(&template, &arena), request = buffer_finish(&path, &arena);
        Router *router = router_new(&arena);
        router_add(router, "GET", SLICE(""), route, false, 7);
        bool expected = fnmatch(buffer_finish(&glob, &arena).data, request.data, FNM_PATHNAME) == 0;
        if (router_find(router, SLICE("GET"), request, &arena) != (expected ? 7 : ROUTER_NO_MATCH))
            fail_msg("%s against %s", request.data, route.data);
        matches += expected;
        arena_free(&arena);
    }
    assert_true(matches > ROUNDS / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_template_matches_what_its_shell_pattern_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
