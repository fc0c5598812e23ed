#include "kinds/http/exchange_secrets.h"

enum { MAX_SMALL_BODY = 4 << 10 };

static void add_headers(Fields headers, SecretList *list) {
    for (size_t i = 0; i < headers.count; i++)
        secret_list_add_header(list, headers.items[i]);
}

static void add_body(Fields headers, Slice bytes, bool large, SecretList *list) {
    if (bytes.len == 0 || (bytes.len > MAX_SMALL_BODY) != large)
        return;
    Slice type = fields_find(headers, SLICE("content-type"));
    secret_list_add_body(list, (TypedBody){.content_type = type, .bytes = bytes});
}

// No output shows the bytes of a file.
static void add_request_body(const Request *request, bool large, SecretList *list) {
    size_t start = 0;
    for (size_t i = 0; i <= request->file_count; i++) {
        const BodyFile *file = i < request->file_count ? &request->files[i] : NULL;
        Slice before = slice_take(request->body.bytes, file ? file->offset : SIZE_MAX);
        add_body(request->headers, slice_skip(before, start), large, list);
        start = file ? file->offset + file->size : 0;
    }
}

void exchange_secrets_of_request(const Exchange *exchange, SecretList *list) {
    for (size_t i = 0; i < exchange->computed_count; i++)
        VECTOR_PUSH(&list->texts, exchange->computed[i]);
    secret_list_add_url(list, exchange->request.url);
    add_headers(exchange->request.headers, list);
    add_request_body(&exchange->request, false, list);
}

void exchange_secrets_of_response(const Exchange *exchange, SecretList *list) {
    add_headers(exchange->response.headers, list);
    add_body(exchange->response.headers, exchange->response.body.bytes, false, list);
}

void exchange_secrets_of_large_bodies(const Exchange *exchange, SecretList *list) {
    add_request_body(&exchange->request, true, list);
    add_body(exchange->response.headers, exchange->response.body.bytes, true, list);
}

void exchange_secrets_keep_computed(Exchange *exchange, const SecretList *list) {
    if (list->texts.count == 0)
        return;
    Slice *texts = ARENA_ARRAY(&exchange->arena, Slice, list->texts.count);
    for (size_t i = 0; i < list->texts.count; i++)
        texts[i] = arena_copy(&exchange->arena, list->texts.items[i]);
    exchange->computed = texts;
    exchange->computed_count = list->texts.count;
}
