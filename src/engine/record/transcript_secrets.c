#include "record/transcript_secrets.h"

enum { MAX_SMALL_BODY = 4 << 10 };

static void add_body(Fields headers, Slice bytes, bool large, SecretList *list) {
    if (bytes.len == 0 || (bytes.len > MAX_SMALL_BODY) != large)
        return;
    Slice type = fields_find(headers, SLICE("content-type"));
    secret_list_add_body(list, (TypedBody){.content_type = type, .bytes = bytes});
}

// No output shows the bytes of a file.
static void add_part_body(const Part *part, bool large, SecretList *list) {
    size_t start = 0;
    for (size_t i = 0; i <= part->file_count; i++) {
        const BodyFile *file = i < part->file_count ? &part->files[i] : NULL;
        Slice before = slice_take(part->body.bytes, file ? file->offset : SIZE_MAX);
        add_body(part->fields, slice_skip(before, start), large, list);
        start = file ? file->offset + file->size : 0;
    }
}

static void add_parts(const Transcript *transcript, Direction direction, SecretList *list) {
    const Part *parts = transcript->parts;
    for (const Part *part = parts; part < parts + transcript->part_count; part++) {
        if (part->direction != direction)
            continue;
        for (size_t i = 0; i < part->fields.count; i++)
            secret_list_add_header(list, part->fields.items[i]);
        add_part_body(part, false, list);
    }
}

void transcript_secrets_of_request(const Transcript *transcript, SecretList *list) {
    for (size_t i = 0; i < transcript->computed_count; i++)
        VECTOR_PUSH(&list->texts, transcript->computed[i]);
    secret_list_add_url(list, transcript->target);
    add_parts(transcript, DIRECTION_SENT, list);
}

void transcript_secrets_of_response(const Transcript *transcript, SecretList *list) {
    add_parts(transcript, DIRECTION_RECEIVED, list);
}

void transcript_secrets_of_large_bodies(const Transcript *transcript, SecretList *list) {
    for (size_t i = 0; i < transcript->part_count; i++)
        add_part_body(&transcript->parts[i], true, list);
}

void transcript_secrets_keep_computed(Transcript *transcript, const SecretList *list) {
    if (list->texts.count == 0)
        return;
    Slice *texts = ARENA_ARRAY(&transcript->arena, Slice, list->texts.count);
    for (size_t i = 0; i < list->texts.count; i++)
        texts[i] = arena_copy(&transcript->arena, list->texts.items[i]);
    transcript->computed = texts;
    transcript->computed_count = list->texts.count;
}
