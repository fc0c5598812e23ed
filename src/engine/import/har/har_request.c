#include "import/har/har_request.h"

#include "import/har/har_body.h"
#include "import/har/har_entry.h"

enum { NOT_MODIFIED = 304 };

// These belong to the browser's connection, not to the request.
static bool is_transport(Slice name) {
    const Slice names[] = {SLICE("connection"),
                           SLICE("content-length"),
                           SLICE("accept-encoding"),
                           SLICE("keep-alive"),
                           SLICE("te"),
                           SLICE("transfer-encoding"),
                           SLICE("proxy-connection"),
                           SLICE("upgrade"),
                           SLICE("http2-settings"),
                           SLICE("trailer"),
                           SLICE("expect"),
                           SLICE("alt-used"),
                           SLICE("priority"),
                           SLICE("host")};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (name.len == names[i].len && slice_equal_caseless(name, names[i]))
            return true;
    }
    return slice_starts_with(name, SLICE(":"));
}

// HTTP/2 may send each cookie as a header of its own, but HTTP/1.1 allows only one.
static void add_cookies(ImportPlan *plan, ImportStep *step, Buffer *cookies, Value listed) {
    bool has_header = cookies->len > 0;
    for (size_t i = 0; !has_header && i < listed.len; i++) {
        buffer_append_text(cookies, i ? "; " : "");
        buffer_append(cookies, har_entry_text(listed.items[i], "name"));
        buffer_append_byte(cookies, '=');
        buffer_append(cookies, har_entry_text(listed.items[i], "value"));
    }
    if (cookies->len)
        IMPORT_PUSH(plan, &step->headers,
                    (Field){SLICE("Cookie"), buffer_finish(cookies, &plan->arena)});
}

static void add_headers(ImportPlan *plan, ImportStep *step, Value request) {
    Value headers = har_entry_list(request, "headers");
    step->headers.capacity = headers.len + 1;
    step->headers.items = arena_alloc(&plan->arena, step->headers.capacity * sizeof(Field));
    Buffer cookies = {0};
    for (size_t i = 0; i < headers.len; i++) {
        Field header = {har_entry_text(headers.items[i], "name"),
                        har_entry_text(headers.items[i], "value")};
        if (slice_is_caseless(header.name, "cookie")) {
            buffer_append_text(&cookies, cookies.len ? "; " : "");
            buffer_append(&cookies, header.value);
        } else if (!is_transport(header.name)) {
            IMPORT_PUSH(plan, &step->headers, header);
        }
    }
    add_cookies(plan, step, &cookies, har_entry_list(request, "cookies"));
    buffer_free(&cookies);
}

// A 304 tells only of the browser's cache, so the step asks without that.
static void add_assertion(ImportPlan *plan, ImportStep *step, unsigned status) {
    if (status == NOT_MODIFIED) {
        import_plan_remove_header(&step->headers, SLICE("If-None-Match"));
        import_plan_remove_header(&step->headers, SLICE("If-Modified-Since"));
        import_plan_comment(plan, &step->notes,
                            SLICE("The browser had this in its cache, and got a 304."));
        import_plan_assert(plan, step, SLICE("status == 200"));
    } else if (status) {
        import_plan_assert(plan, step, arena_format(&plan->arena, "status == %u", status));
    } else {
        import_plan_loss(plan, step, "no response was recorded; assert the right status");
    }
}

// A later request may send such a credential under any name.
static void note_issued(ImportPlan *plan, const ImportStep *step, Value response) {
    enum { LONGEST_LOGIN = 16 << 10 };
    Value headers = har_entry_list(response, "headers");
    for (size_t i = 0; i < headers.len; i++) {
        Slice name = har_entry_text(headers.items[i], "name");
        if (slice_is_caseless(name, "set-cookie"))
            IMPORT_PUSH(plan, &plan->issued,
                        (Field){name, har_entry_text(headers.items[i], "value")});
    }
    Slice body = har_entry_text(value_at(response, "content"), "text");
    if (slice_is(step->method, "POST") && body.len <= LONGEST_LOGIN)
        IMPORT_PUSH(plan, &plan->issued, (Field){SLICE(""), body});
}

ImportStep har_request_step(ImportPlan *plan, Value entry) {
    Value request = value_at(entry, "request");
    ImportStep step = {.method = har_entry_text(request, "method"),
                       .url = har_entry_text(request, "url")};
    add_headers(plan, &step, request);
    har_body_read(plan, &step, request);
    add_assertion(plan, &step, har_entry_status(entry));
    note_issued(plan, &step, value_at(entry, "response"));
    return step;
}
