#include "openapi/router.h"

#include "schema/reference.h"

// Bounds the recursion. No real path comes near it.
enum { MAX_SEGMENTS = 256 };

typedef struct Ending {
    const struct Ending *next;
    const char *method;
    uint32_t operation;
    bool spans;
} Ending;

// A segment, after those that lead to it.
typedef struct Fork {
    Slice pattern;          // with "{}" for each name
    struct Fork *templates; // those that may follow, the longest pattern first
    struct Fork *next;      // among the templates
    bool has_literals;
    const Ending *endings;
} Fork;

struct Router {
    Arena *arena;
    Fork root;
    Table literals, templates; // of Fork, by the address of the one before and the pattern
};

Router *router_new(Arena *arena) {
    Router *router = ARENA_NEW(arena, Router);
    router->arena = arena;
    table_free_with(&router->literals, arena);
    table_free_with(&router->templates, arena);
    return router;
}

static Slice key_of(const Fork *before, Slice pattern, Arena *arena) {
    uintptr_t address = (uintptr_t)before;
    char *key = arena_alloc(arena, sizeof address + pattern.len);
    memcpy(key, &address, sizeof address);
    memcpy(key + sizeof address, pattern.data, pattern.len);
    return (Slice){key, sizeof address + pattern.len};
}

static Slice without_names(Slice segment, Arena *arena) {
    char *pattern = arena_alloc(arena, segment.len);
    size_t len = 0;
    bool in_name = false;
    for (const char *at = segment.data; at < segment.data + segment.len; at++) {
        in_name &= *at != '}';
        if (!in_name)
            pattern[len++] = *at;
        in_name |= *at == '{';
    }
    return (Slice){pattern, len};
}

static void link_template(Fork *before, Fork *fork) {
    Fork **link = &before->templates;
    while (*link && (*link)->pattern.len > fork->pattern.len)
        link = &(*link)->next;
    fork->next = *link;
    *link = fork;
}

static Fork *add_segment(Router *router, Fork *before, Slice segment) {
    Arena *arena = router->arena;
    bool is_template = slice_contains(segment, SLICE("{"));
    Slice pattern = uri_decode(is_template ? without_names(segment, arena) : segment, arena);
    Table *table = is_template ? &router->templates : &router->literals;
    Slice key = key_of(before, pattern, arena);
    const TableSlot *known = table_find(table, key);
    if (known)
        return known->pointer;
    Fork *fork = table_add(table, key)->pointer = ARENA_NEW(arena, Fork);
    fork->pattern = pattern;
    if (is_template)
        link_template(before, fork);
    else
        before->has_literals = true;
    return fork;
}

static Fork *add_path(Router *router, Fork *fork, Slice path) {
    for (Slice rest = path.len ? slice_skip(path, 1) : (Slice){0}; rest.data;)
        fork = add_segment(router, fork, slice_split(&rest, '/'));
    return fork;
}

// An empty method stands for any.
static const Ending *ending_at(const Fork *fork, Slice method) {
    const Ending *ending = fork->endings;
    while (ending && method.len && !slice_is(method, ending->method) &&
           strcmp(ending->method, ROUTER_ANY_METHOD) != 0)
        ending = ending->next;
    return ending;
}

static void add_ending(Router *router, Fork *fork, Ending ending) {
    if (ending_at(fork, slice_of(ending.method)))
        return;
    ending.next = fork->endings;
    fork->endings = arena_duplicate(router->arena, &ending, sizeof ending);
}

void router_add(Router *router, const char *method, Slice prefix, Slice path, bool spans,
                uint32_t operation) {
    const Ending ending = {NULL, method, operation, spans};
    Fork *base = add_path(router, &router->root, prefix);
    add_ending(router, add_path(router, base, path), ending);
    // A server's own URL is its path "/".
    if (slice_is(path, "/"))
        add_ending(router, base, ending);
}

// Each name stands for at least one byte.
static bool fits(Slice pattern, Slice text) {
    const Slice name = SLICE("{}");
    Slice literal = slice_take(pattern, slice_find(pattern, name));
    if (!slice_starts_with(text, literal))
        return false;
    for (size_t at = literal.len; literal.len < pattern.len;) {
        pattern = slice_skip(pattern, literal.len + name.len);
        literal = slice_take(pattern, slice_find(pattern, name));
        if (++at > text.len)
            return false;
        if (literal.len == pattern.len)
            return slice_ends_with(slice_skip(text, at), literal);
        size_t found = literal.len ? slice_find(slice_skip(text, at), literal) : 0;
        if (found == SLICE_NOT_FOUND)
            return false;
        at += found + literal.len;
    }
    return false;
}

typedef struct {
    const Router *router;
    Slice method;
    Arena *scratch;
    bool spans;
} Search;

static uint32_t search_from(const Search *search, const Fork *fork, Slice rest, size_t depth) {
    if (!rest.data || depth == MAX_SEGMENTS) {
        const Ending *ending = rest.data ? NULL : ending_at(fork, search->method);
        return ending ? ending->operation : ROUTER_NO_MATCH;
    }
    Slice segment = uri_decode(slice_split(&rest, '/'), search->scratch);
    const TableSlot *literal =
        fork->has_literals
            ? table_find(&search->router->literals, key_of(fork, segment, search->scratch))
            : NULL;
    uint32_t found =
        literal ? search_from(search, literal->pointer, rest, depth + 1) : ROUTER_NO_MATCH;
    for (const Fork *next = fork->templates; next && found == ROUTER_NO_MATCH; next = next->next) {
        if (!fits(next->pattern, segment))
            continue;
        found = search_from(search, next, rest, depth + 1);
        const Ending *ending = search->spans && rest.len ? ending_at(next, search->method) : NULL;
        if (found == ROUTER_NO_MATCH && ending && ending->spans)
            found = ending->operation;
    }
    return found;
}

uint32_t router_find(const Router *router, Slice method, Slice path, Arena *scratch) {
    return search_from(&(Search){router, method, scratch, false}, &router->root,
                       path.len ? slice_skip(path, 1) : SLICE(""), 0);
}

uint32_t router_find_spanning(const Router *router, Slice method, Slice path, Arena *scratch) {
    if (!path.len || router_find(router, SLICE(""), path, scratch) != ROUTER_NO_MATCH)
        return ROUTER_NO_MATCH;
    return search_from(&(Search){router, method, scratch, true}, &router->root, slice_skip(path, 1),
                       0);
}
