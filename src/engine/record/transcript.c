#include "record/transcript.h"

#include "base/memory.h"
#include "secrets/secret_sieve.h"

// Holds two parts: a usual request, the headers of its response and a small body.
enum { INLINE_STORAGE = 1840, FIRST_PARTS = 2 };

static Transcript *allocate(size_t storage) {
    Transcript *transcript = memory_alloc(sizeof *transcript + storage);
    *transcript = (Transcript){.references = 1, .arena = arena_over(transcript + 1, storage)};
    return transcript;
}

Transcript *transcript_new(const char *kind) {
    Transcript *transcript = allocate(INLINE_STORAGE);
    transcript->kind = slice_of(kind);
    transcript->parts = arena_alloc(&transcript->arena, FIRST_PARTS * sizeof(Part));
    transcript->part_capacity = FIRST_PARTS;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        transcript->timing.phases[phase] = PHASE_NOT_APPLICABLE;
    transcript->max_body = TRANSCRIPT_MAX_BODY;
    return transcript;
}

Transcript *transcript_retain(Transcript *transcript) {
    atomic_fetch_add_explicit(&transcript->references, 1, memory_order_relaxed);
    return transcript;
}

void transcript_release(Transcript *transcript) {
    if (!transcript ||
        atomic_fetch_sub_explicit(&transcript->references, 1, memory_order_acq_rel) > 1)
        return;
    for (size_t i = 0; i < transcript->part_count; i++)
        blob_release(transcript->parts[i].body.owner);
    arena_free(&transcript->arena);
    free(transcript);
}

static void release_resource(void *transcript) {
    transcript_release(transcript);
}

void transcript_release_with(Transcript *transcript, Arena *arena) {
    arena_on_release(arena, release_resource, transcript);
}

Part *transcript_add_part(Transcript *transcript, Direction direction) {
    size_t count = transcript->part_count++;
    if (count >= transcript->part_capacity) {
        transcript->part_capacity = 2 * count + FIRST_PARTS;
        Part *parts = ARENA_ARRAY(&transcript->arena, Part, transcript->part_capacity);
        transcript->parts = count ? memcpy(parts, transcript->parts, count * sizeof *parts) : parts;
    }
    transcript->parts[count] = (Part){.direction = direction};
    return &transcript->parts[count];
}

void transcript_add_note(Transcript *transcript, Slice name, Slice text) {
    if (!text.len)
        return;
    size_t count = transcript->notes.count;
    Field *notes = ARENA_ARRAY(&transcript->arena, Field, count + 1);
    for (size_t i = 0; i < count; i++)
        notes[i] = transcript->notes.items[i];
    notes[count] = (Field){name, arena_copy(&transcript->arena, text)};
    transcript->notes = (Fields){notes, count + 1};
}

size_t transcript_body_bytes(const Transcript *transcript) {
    size_t bytes = 0;
    for (size_t i = 0; i < transcript->part_count; i++)
        bytes += transcript->parts[i].body.bytes.len;
    return bytes;
}

Body body_copy(Slice bytes, Arena *arena) {
    if (bytes.len <= TRANSCRIPT_SMALL_BODY)
        return (Body){.bytes = arena_copy(arena, bytes), .size = bytes.len};
    Buffer copy = {.ceiling = bytes.len};
    buffer_append(&copy, bytes);
    return body_adopt(&copy);
}

Body body_so_far(Slice bytes, Arena *arena) {
    return (Body){arena_copy(arena, slice_take(bytes, TRANSCRIPT_SMALL_BODY)), .size = bytes.len,
                  .is_growing = true};
}

static Body share_body(Body body, Arena *arena) {
    if (!blob_retain(body.owner))
        body.bytes = arena_copy(arena, body.bytes);
    if (body.logged)
        body.logged = arena_duplicate(arena, body.logged, sizeof *body.logged);
    return body;
}

Body body_adopt(Buffer *buffer) {
    if (!buffer->len) {
        buffer_free(buffer);
        return (Body){.bytes = SLICE("")};
    }
    Blob *blob = blob_adopt(buffer);
    return (Body){.bytes = blob_bytes(blob), .owner = blob, .size = blob_bytes(blob).len};
}

void part_share_body(Part *to, const Part *from, Arena *arena) {
    BodyFile *files = ARENA_COPY_ARRAY(arena, from->files, from->file_count);
    for (size_t i = 0; i < from->file_count; i++) {
        files[i].path = arena_copy(arena, files[i].path);
        files[i].sha256 = arena_copy(arena, files[i].sha256);
        files[i].location = arena_copy(arena, files[i].location);
    }
    to->has_body = from->has_body;
    to->body = share_body(from->body, arena);
    to->files = files;
    to->file_count = from->file_count;
}

// What arena_copy takes, with its NUL and padding.
static size_t room_for_text(Slice text) {
    return (text.len / ARENA_ALIGNMENT + 1) * ARENA_ALIGNMENT;
}

static size_t room_for_fields(Fields fields) {
    size_t room = fields.count * sizeof(Field);
    for (size_t i = 0; i < fields.count; i++)
        room += room_for_text(fields.items[i].name) + room_for_text(fields.items[i].value);
    return room;
}

static size_t room_for_part(const Part *part, bool with_body) {
    Body body = with_body ? part->body : (Body){0};
    size_t room = sizeof *part + room_for_text(part->label) + room_for_fields(part->fields) +
                  room_for_text(body.owner ? SLICE("") : body.bytes) +
                  (body.logged ? sizeof *body.logged : 0);
    for (size_t i = 0; i < part->file_count; i++) {
        const BodyFile *file = &part->files[i];
        room += sizeof *file + room_for_text(file->path) + room_for_text(file->sha256) +
                room_for_text(file->location);
    }
    return room;
}

static size_t room_for_certificate(const Certificate *certificate) {
    return certificate ? sizeof *certificate + room_for_text(certificate->subject) +
                             room_for_text(certificate->issuer)
                       : 0;
}

const Certificate *certificate_copy(const Certificate *certificate, Arena *arena) {
    if (!certificate)
        return NULL;
    Certificate *copy = ARENA_NEW(arena, Certificate);
    *copy = (Certificate){arena_copy(arena, certificate->subject),
                          arena_copy(arena, certificate->issuer), certificate->expires};
    return copy;
}

Transcript *transcript_compact(const Transcript *from, bool with_bodies) {
    size_t room = room_for_text(from->kind) + room_for_text(from->verb) +
                  room_for_text(from->target) + room_for_text(from->outcome.protocol) +
                  room_for_text(from->outcome.reason) + room_for_text(from->failure.words) +
                  room_for_fields(from->notes) + room_for_certificate(from->certificate);
    for (size_t i = 0; i < from->part_count; i++)
        room += room_for_part(&from->parts[i], with_bodies);
    Transcript *copy = allocate(room);
    Arena *arena = &copy->arena;
    copy->call = from->call;
    copy->role = from->role;
    copy->hides_strings = from->hides_strings;
    copy->kind = arena_copy(arena, from->kind);
    copy->verb = arena_copy(arena, from->verb);
    copy->target = arena_copy(arena, from->target);
    copy->outcome = from->outcome;
    copy->outcome.protocol = arena_copy(arena, from->outcome.protocol);
    copy->outcome.reason = arena_copy(arena, from->outcome.reason);
    copy->failure = from->failure;
    copy->failure.words = arena_copy(arena, from->failure.words);
    copy->timing = from->timing;
    copy->notes = fields_copy(from->notes, arena);
    copy->certificate = certificate_copy(from->certificate, arena);
    copy->parts = ARENA_COPY_ARRAY(arena, from->parts, from->part_count);
    copy->part_count = from->part_count;
    for (Part *part = copy->parts; part < copy->parts + copy->part_count; part++) {
        part->label = arena_copy(arena, part->label);
        part->fields = fields_copy(part->fields, arena);
        if (!with_bodies)
            part->body = (Body){.size = part->body.size};
        part_share_body(part, part, arena);
    }
    return copy;
}

const char *transcript_role_name(TranscriptRole role) {
    static const char *const names[] = {[ROLE_FINAL] = "final",
                                        [ROLE_RETRIED] = "retried",
                                        [ROLE_REDIRECT] = "redirect",
                                        [ROLE_CHALLENGE] = "challenge",
                                        [ROLE_RENEWAL] = "renewal"};
    return names[role];
}

const char *phase_name(Phase phase) {
    static const char *const names[PHASE_COUNT] = {
        [PHASE_DNS] = "dns",   [PHASE_CONNECT] = "connect", [PHASE_TLS] = "tls",
        [PHASE_TTFB] = "ttfb", [PHASE_TOTAL] = "total",
    };
    return names[phase];
}

const char *activity_words(Activity activity) {
    static const char *const words[] = {
        [ACTIVITY_RESOLVING] = "resolving the host name",
        [ACTIVITY_CONNECTING] = "connecting",
        [ACTIVITY_HANDSHAKING] = "in the TLS handshake",
        [ACTIVITY_WRITING] = "writing the request",
        [ACTIVITY_WAITING] = "waiting for first byte",
        [ACTIVITY_READING] = "reading body",
        [ACTIVITY_SLEEPING] = "sleeping",
        [ACTIVITY_RUNNING] = "running the command",
        [ACTIVITY_QUERYING] = "running the query",
        [ACTIVITY_SENDING] = "sending the message",
        [ACTIVITY_RECEIVING] = "waiting for a message",
    };
    return words[activity];
}

static void add_body(Fields headers, Slice bytes, SecretList *list) {
    if (!secret_sieve_catches(bytes))
        return;
    Slice type = fields_find(headers, SLICE("content-type"));
    secret_list_add_body(list, (TypedBody){.content_type = type, .bytes = bytes});
}

// No output shows the bytes of a file.
static void add_part_body(const Part *part, SecretList *list) {
    size_t start = 0, known = list->texts.count;
    for (size_t i = 0; i <= part->file_count; i++) {
        const BodyFile *file = i < part->file_count ? &part->files[i] : NULL;
        Slice before = slice_take(part->body.bytes, file ? file->offset : SIZE_MAX);
        add_body(part->fields, slice_skip(before, start), list);
        start = file ? file->offset + file->size : 0;
    }
    // The start of a secret, such as a token's usual prefix, must not be hidden wherever it
    // appears.
    while (part->body.is_growing && list->texts.count > known &&
           slice_ends_with(part->body.bytes, list->texts.items[list->texts.count - 1]))
        list->texts.count--;
}

static void add_parts(const Transcript *transcript, Direction direction, SecretList *list) {
    const Part *parts = transcript->parts;
    for (const Part *part = parts; part < parts + transcript->part_count; part++) {
        if (part->direction != direction)
            continue;
        for (size_t i = 0; i < part->fields.count; i++)
            secret_list_add_header(list, part->fields.items[i]);
        add_part_body(part, list);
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

void transcript_secrets_keep_computed(Transcript *transcript, const SecretList *list) {
    if (list->texts.count == 0)
        return;
    Slice *texts = ARENA_ARRAY(&transcript->arena, Slice, list->texts.count);
    for (size_t i = 0; i < list->texts.count; i++)
        texts[i] = arena_copy(&transcript->arena, list->texts.items[i]);
    transcript->computed = texts;
    transcript->computed_count = list->texts.count;
}
