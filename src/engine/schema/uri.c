#include "schema/uri.h"

#include "base/encoding.h"

#include <uriparser/Uri.h>

// liburiparser recurses on each character.
enum { MAX_REFERENCE = 4096 };

Slice uri_of_file(Slice path, Arena *arena) {
    char *uri = arena_alloc(arena, sizeof "file://" + 3 * path.len);
    uriUnixFilenameToUriStringA(path.data, uri);
    return slice_of(uri);
}

static bool parse(Slice text, UriUriA *uri) {
    return text.len <= MAX_REFERENCE &&
           uriParseSingleUriExA(uri, text.data, text.data + text.len, NULL) == URI_SUCCESS;
}

static bool write_normalised(UriUriA *uri, Arena *arena, Slice *text) {
    int length = 0;
    if (uriNormalizeSyntaxA(uri) != URI_SUCCESS ||
        uriToStringCharsRequiredA(uri, &length) != URI_SUCCESS)
        return false;
    char *bytes = arena_alloc(arena, (size_t)length + 1);
    *text = (Slice){bytes, (size_t)length};
    return uriToStringA(bytes, uri, length + 1, NULL) == URI_SUCCESS;
}

bool uri_resolve(Slice base, Slice reference, Arena *arena, Slice *uri) {
    UriUriA from = {0}, relative = {0}, resolved = {0};
    bool done = parse(base, &from) && parse(reference, &relative) &&
                uriAddBaseUriA(&resolved, &relative, &from) == URI_SUCCESS &&
                write_normalised(&resolved, arena, uri);
    uriFreeUriMembersA(&resolved);
    uriFreeUriMembersA(&relative);
    uriFreeUriMembersA(&from);
    return done;
}

bool uri_to_path(Slice reference, Arena *arena, Slice *path) {
    if (slice_starts_with(reference, SLICE("file:///")))
        reference = slice_skip(reference, strlen("file://"));
    else if (slice_starts_with(reference, SLICE("//")) ||
             slice_find(reference, SLICE(":")) < slice_find(reference, SLICE("/")))
        return false;
    *path = uri_decode(reference, arena);
    return true;
}

Slice uri_decode(Slice text, Arena *arena) {
    if (!slice_contains(text, SLICE("%")))
        return text;
    Buffer decoded = {0};
    encoding_read_percent(&decoded, text, SPACE_AS_PERCENT);
    return buffer_finish(&decoded, arena);
}
