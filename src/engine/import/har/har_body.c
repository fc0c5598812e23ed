#include "import/har/har_body.h"

#include "base/encoding.h"
#include "import/har/har_entry.h"
#include "import/har/har_parts.h"
#include "import/import_body.h"

#include <inttypes.h>

static void add_params(ImportPlan *plan, ImportBody *body, Value params) {
    for (size_t i = 0; i < params.len; i++) {
        Value param = params.items[i];
        Slice name = har_entry_text(param, "name"), filename = har_entry_text(param, "fileName");
        if (body->kind == IMPORT_BODY_MULTIPART && filename.len)
            IMPORT_PUSH(plan, &body->uploads,
                        har_parts_upload(name, filename, har_entry_text(param, "contentType")));
        else
            IMPORT_PUSH(plan, &body->fields, (Field){name, har_entry_text(param, "value")});
    }
}

// The format has no such field for a request, but tools that record binary bodies add one.
static Slice text_of(ImportPlan *plan, Value data) {
    Slice text = har_entry_text(data, "text");
    if (!slice_is(har_entry_text(data, "encoding"), "base64") &&
        !slice_is(har_entry_text(data, "_encoding"), "base64"))
        return text;
    Buffer bytes = {0};
    bool is_read = encoding_read_base64(&bytes, text);
    Slice decoded = buffer_finish(&bytes, &plan->arena);
    return is_read ? decoded : text;
}

// 0 where it is not known.
static uint64_t size_in(Slice digits) {
    uint64_t size = 0;
    return slice_to_unsigned(digits, UINT64_MAX, &size) ? size : 0;
}

// A recorder may leave a body out, cut it or read it as UTF-8, and still keeps this header.
static uint64_t sent_size(Value request) {
    Value headers = har_entry_list(request, "headers");
    for (size_t i = 0; i < headers.len; i++) {
        if (slice_is_caseless(har_entry_text(headers.items[i], "name"), "Content-Length"))
            return size_in(har_entry_text(headers.items[i], "value"));
    }
    return 0;
}

void har_body_read(ImportPlan *plan, ImportStep *step, Value request) {
    Value data = value_at(request, "postData"), params = har_entry_list(data, "params");
    Slice text = text_of(plan, data), type = har_entry_text(data, "mimeType");
    uint64_t sent = sent_size(request);
    if (!text.len && !params.len) {
        if (sent || size_in(har_entry_text(request, "bodySize")))
            import_body_require(plan, step, SLICE("the body was not recorded"));
        return;
    }
    if (type.len && !import_plan_header(&step->headers, "Content-Type").data)
        IMPORT_PUSH(plan, &step->headers, (Field){SLICE("Content-Type"), type});
    if (text.len) {
        step->body = (ImportBody){.kind = IMPORT_BODY_TEXT, .text = text};
        har_parts_split(plan, step);
        if (step->body.kind == IMPORT_BODY_TEXT && sent && sent != text.len)
            import_plan_loss(plan, step,
                             "check the body: %" PRIu64 " bytes were sent, and %zu recorded", sent,
                             text.len);
        return;
    }
    bool has_parts =
        slice_equal_caseless(import_body_media_type(step), SLICE("multipart/form-data"));
    step->body.kind = has_parts ? IMPORT_BODY_MULTIPART : IMPORT_BODY_FORM;
    add_params(plan, &step->body, params);
}
