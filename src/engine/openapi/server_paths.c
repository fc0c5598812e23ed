#include "openapi/server_paths.h"

#include "base/vector.h"

enum { MAX_URLS = 1000, MAX_VARIABLES = 32 };

typedef struct {
    Arena *arena;
    Value variables;
    VECTOR(Slice) paths;
    size_t urls; // of the server being read
} Expansion;

// Where the path starts, or SLICE_NOT_FOUND for a URL that ends with its host.
static size_t path_start(Slice url) {
    size_t slashes = slice_find(url, SLICE("//"));
    bool has_host = slashes == 0 || (slashes != SLICE_NOT_FOUND && url.data[slashes - 1] == ':');
    if (!has_host)
        return 0;
    size_t slash = slice_find(slice_skip(url, slashes + 2), SLICE("/"));
    return slash == SLICE_NOT_FOUND ? slash : slashes + 2 + slash;
}

static void add_url(Expansion *expansion, Slice url) {
    Slice path = slice_skip(url, path_start(url));
    if (slice_is(path, ".") || slice_starts_with(path, SLICE("./")))
        path = slice_skip(path, 1);
    while (slice_ends_with(path, SLICE("/")))
        path.len--;
    if (path.len && path.data[0] != '/')
        path = arena_format(expansion->arena, "/%.*s", SLICE_ARG(path));
    expansion->urls++;
    for (size_t i = 0; i < expansion->paths.count; i++)
        if (slice_equal(expansion->paths.items[i], path))
            return;
    VECTOR_PUSH(&expansion->paths, path);
}

static Slice joined(Slice head, Slice tail, Arena *arena) {
    return arena_format(arena, "%.*s%.*s", SLICE_ARG(head), SLICE_ARG(tail));
}

static void expand(Expansion *expansion, Slice done, Slice rest, size_t depth) {
    Arena *arena = expansion->arena;
    if (depth > MAX_VARIABLES)
        expansion->urls = MAX_URLS + 1;
    if (expansion->urls > MAX_URLS)
        return;
    done = rest.data ? joined(done, slice_split(&rest, '{'), arena) : done;
    if (!rest.data) {
        add_url(expansion, done);
        return;
    }
    Value variable = value_field(expansion->variables, slice_split(&rest, '}'), NULL);
    Value choices = value_at(variable, "enum");
    bool in_path = done.len && path_start(done) != SLICE_NOT_FOUND;
    if (variable.kind != VALUE_ABSENT || !in_path)
        expand(expansion, joined(done, value_spelling(value_at(variable, "default")), arena), rest,
               depth + 1);
    for (size_t i = 0; choices.kind == VALUE_LIST && i < choices.len; i++)
        if (in_path || slice_contains(value_spelling(choices.items[i]), SLICE("/")))
            expand(expansion, joined(done, value_spelling(choices.items[i]), arena), rest,
                   depth + 1);
    if (in_path && choices.kind != VALUE_LIST)
        expand(expansion, joined(done, SLICE("{}"), arena), rest, depth + 1);
}

static bool read_server(const OpenApiDocument *document, OpenApiPart server, Expansion *expansion,
                        Error *error) {
    Value url = value_at(server.value, "url");
    if (url.kind != VALUE_STRING)
        return openapi_document_fail(document, server, error, "a server needs a \"url\"");
    expansion->variables = value_at(server.value, "variables");
    expansion->urls = 0;
    expand(expansion, SLICE(""), value_text(url), 0);
    return (expansion->urls <= MAX_URLS && expansion->paths.count <= MAX_URLS) ||
           openapi_document_fail(
               document, server, error,
               "the servers are over the limit of %d paths, or of %d variables in a URL", MAX_URLS,
               MAX_VARIABLES);
}

bool server_paths_read(const OpenApiDocument *document, OpenApiPart owner, ServerPaths *paths,
                       Error *error) {
    OpenApiPart servers = openapi_part_field(owner, SLICE("servers"));
    Expansion expansion = {.arena = document->resources->arena};
    bool is_read = openapi_document_expect(document, servers, VALUE_LIST, "\"servers\"", error);
    for (size_t i = 0; is_read && i < servers.value.len; i++)
        is_read = read_server(document, openapi_part_at(servers, i), &expansion, error);
    if (expansion.paths.count)
        *paths = (ServerPaths){
            ARENA_COPY_ARRAY(expansion.arena, expansion.paths.items, expansion.paths.count),
            expansion.paths.count};
    VECTOR_FREE(&expansion.paths);
    return is_read;
}
