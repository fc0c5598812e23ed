#include "import/har/har_entry.h"

#include "base/file.h"

Slice har_entry_text(Value object, const char *key) {
    return value_spelling(value_at(object, key));
}

Value har_entry_list(Value object, const char *key) {
    Value value = value_at(object, key);
    return value.kind == VALUE_LIST ? value : value_list(NULL, 0);
}

unsigned har_entry_status(Value entry) {
    enum { HIGHEST = 999 };
    uint64_t status = 0;
    Slice digits = har_entry_text(value_at(entry, "response"), "status");
    return slice_to_unsigned(digits, HIGHEST, &status) ? (unsigned)status : 0;
}

static Slice destination_of(Value request) {
    Value headers = har_entry_list(request, "headers");
    for (size_t i = 0; i < headers.len; i++) {
        if (slice_equal_caseless(har_entry_text(headers.items[i], "name"), SLICE("sec-fetch-dest")))
            return har_entry_text(headers.items[i], "value");
    }
    return SLICE("");
}

static bool has_asset_type(Slice type) {
    Slice subtype = slice_trim(slice_split(&type, ';'));
    return slice_is_among_caseless(slice_split(&subtype, '/'), "image font audio video") ||
           slice_is_among_caseless(
               subtype, "css javascript x-javascript ecmascript wasm font-woff font-woff2 "
                        "x-font-woff x-font-ttf vnd.ms-fontobject manifest+json");
}

static bool has_asset_extension(Slice url) {
    Slice name = file_name(slice_split(&url, '?'));
    const char *dot = memrchr(name.data, '.', name.len);
    return dot && slice_is_among_caseless(
                      slice_skip(name, (size_t)(dot - name.data) + 1),
                      "js mjs css map png jpg jpeg gif svg webp avif ico woff woff2 ttf otf "
                      "eot wasm mp3 mp4 webm webmanifest");
}

// Chrome says what asked for it, and other browsers tell the server. A script's own request for an
// image is part of the API, unless the path names a file.
bool har_entry_is_asset(Value entry) {
    Value request = value_at(entry, "request");
    if (!slice_is(har_entry_text(request, "method"), "GET"))
        return false;
    Slice cause = har_entry_text(entry, "_resourceType");
    cause = cause.len ? cause : destination_of(request);
    bool is_scripted = slice_is_among_caseless(cause, "xhr fetch empty");
    if (!is_scripted &&
        slice_is_among_caseless(cause, "script stylesheet style image font media audio video "
                                       "manifest texttrack track worker serviceworker"))
        return true;
    Slice type = har_entry_text(value_at(value_at(entry, "response"), "content"), "mimeType");
    if (has_asset_extension(har_entry_text(request, "url")))
        return !is_scripted || !slice_contains(type, SLICE("json"));
    return !is_scripted && has_asset_type(type);
}
