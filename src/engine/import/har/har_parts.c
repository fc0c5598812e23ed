#include "import/har/har_parts.h"

#include "base/file.h"
#include "import/import_body.h"

ImportUpload har_parts_upload(Slice field, Slice filename, Slice content_type) {
    return (ImportUpload){
        .field = field, .path = file_name(filename), .content_type = content_type};
}

// NULL data where the start is not there.
static Slice between(Slice text, Slice start, Slice end) {
    size_t at = slice_find(text, start);
    if (at == SLICE_NOT_FOUND)
        return (Slice){0};
    text = slice_skip(text, at + start.len);
    return slice_take(text, slice_find(text, end));
}

// False where the part is of no use without the rest of the text.
static bool add_part(ImportPlan *plan, ImportBody *body, Slice part) {
    size_t gap = slice_find(part, SLICE("\r\n\r\n"));
    Slice head = slice_take(part, gap), name = between(head, SLICE("; name=\""), SLICE("\""));
    if (gap == SLICE_NOT_FOUND || !name.data)
        return false;
    Slice content = slice_skip(part, gap + 4);
    Slice filename = between(head, SLICE("; filename=\""), SLICE("\""));
    Slice type = between(head, SLICE("\r\nContent-Type: "), SLICE("\r\n"));
    if (!filename.data)
        IMPORT_PUSH(plan, &body->fields, (Field){name, content});
    else
        IMPORT_PUSH(plan, &body->uploads, har_parts_upload(name, filename, type));
    return filename.data ? filename.len && !content.len : !type.data;
}

void har_parts_split(ImportPlan *plan, ImportStep *step) {
    Slice rest = step->body.text;
    if (step->body.kind != IMPORT_BODY_TEXT || !slice_starts_with(rest, SLICE("--")) ||
        !slice_equal_caseless(import_body_media_type(step), SLICE("multipart/form-data")))
        return;
    Slice boundary = slice_take(rest, slice_find(rest, SLICE("\r\n")));
    Slice delimiter = arena_format(&plan->arena, "\r\n%.*s", SLICE_ARG(boundary));
    ImportBody body = {.kind = IMPORT_BODY_MULTIPART};
    for (rest = slice_skip(rest, boundary.len); !slice_starts_with(rest, SLICE("--"));) {
        size_t len = slice_find(rest, delimiter);
        if (len == SLICE_NOT_FOUND || !add_part(plan, &body, slice_take(rest, len)))
            return;
        rest = slice_skip(rest, len + delimiter.len);
    }
    if (body.uploads.count)
        step->body = body;
}
