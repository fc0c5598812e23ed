#include "import/har/har_body.h"

#include "base/encoding.h"
#include "import/har/har_entry.h"
#include "import/har/har_parts.h"
#include "import/import_body.h"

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

static bool states_length(Value request) {
    uint64_t size = 0;
    return slice_to_unsigned(har_entry_text(request, "bodySize"), UINT64_MAX, &size) && size;
}

void har_body_read(ImportPlan *plan, ImportStep *step, Value request) {
    Value data = value_at(request, "postData"), params = har_entry_list(data, "params");
    Slice text = text_of(plan, data), type = har_entry_text(data, "mimeType");
    if (!text.len && !params.len) {
        if (states_length(request))
            import_plan_todo(plan, &step->notes, "add the body, which was not recorded");
        return;
    }
    if (type.len && !import_plan_header(&step->headers, "Content-Type").data)
        IMPORT_PUSH(plan, &step->headers, (Field){SLICE("Content-Type"), type});
    if (text.len) {
        step->body = (ImportBody){.kind = IMPORT_BODY_TEXT, .text = text};
        har_parts_split(plan, step);
        return;
    }
    bool has_parts =
        slice_equal_caseless(import_body_media_type(step), SLICE("multipart/form-data"));
    step->body.kind = has_parts ? IMPORT_BODY_MULTIPART : IMPORT_BODY_FORM;
    add_params(plan, &step->body, params);
}
