#include "log/log_rescrub.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "log/log_field.h"
#include "log/log_source.h"
#include "report/body_text.h"
#include "value/json.h"
#include "value/value.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITE_SIZE = 256 << 10 };

typedef struct {
    Scrubber *scrubber;
    uint64_t line_count;
    Arena arena; // of the line in hand
    Buffer scratch;
    size_t changes;
    bool has_failure; // the line is of an exchange that broke off
} Rescrubbing;

// A «marker» is passed over, since its words may be a secret too.
static void write_scrubbed(Scrubber *scrubber, Buffer *out, Slice text, bool is_cut) {
    for (size_t start; (start = slice_find(text, SLICE("«secret"))) != SLICE_NOT_FOUND;) {
        size_t closing = slice_find(slice_skip(text, start), SLICE("»"));
        if (closing == SLICE_NOT_FOUND)
            break;
        size_t end = start + closing + SLICE("»").len;
        scrubber_write_known(scrubber, out, slice_take(text, start));
        buffer_append(out, slice_skip(slice_take(text, end), start));
        text = slice_skip(text, end);
    }
    if (is_cut)
        scrubber_write_body(scrubber, out, (TypedBody){.bytes = text, .cut = true}, text.len);
    else
        scrubber_write_known(scrubber, out, text);
}

static bool is_text(Value value) {
    return value.kind == VALUE_STRING || value_at(value, "base64").kind == VALUE_STRING;
}

static Slice bytes_of(Value text, Arena *arena) {
    if (text.kind == VALUE_STRING)
        return value_text(text);
    Buffer bytes = {0};
    encoding_read_base64(&bytes, value_text_or_empty(value_at(text, "base64")));
    return buffer_finish(&bytes, arena);
}

static Value text_of(Slice bytes, Arena *arena) {
    if (text_is_utf8(bytes))
        return value_string(bytes);
    return value_object(arena, &(Member){SLICE("base64"), value_of_text(VALUE_BYTES, bytes)}, 1);
}

static Value hide_in_text(Rescrubbing *work, Value text, bool is_cut) {
    Slice bytes = bytes_of(text, &work->arena);
    bool is_elided = slice_ends_with(bytes, SLICE("…"));
    Slice kept = slice_take(bytes, bytes.len - (is_elided ? SLICE("…").len : 0));
    buffer_clear(&work->scratch);
    write_scrubbed(work->scrubber, &work->scratch, kept, is_cut || is_elided);
    if (slice_equal(buffer_slice(&work->scratch), kept))
        return text;
    work->changes++;
    buffer_append(&work->scratch, slice_skip(bytes, kept.len));
    return text_of(arena_copy(&work->arena, buffer_slice(&work->scratch)), &work->arena);
}

static bool has(Value object, const char *key) {
    return value_at(object, key).kind != VALUE_ABSENT;
}

static Slice content_type_of(Value message, Arena *arena) {
    Value headers = value_at(message, "headers");
    for (size_t i = 0; i < headers.len; i++) {
        const Value *pair = headers.items[i].items;
        if (slice_is_caseless(bytes_of(pair[0], arena), "content-type"))
            return bytes_of(pair[1], arena);
    }
    return SLICE("");
}

// What log_body adds to a body whose content is no longer the `real` one.
static Value mark_altered(Value body, TypedBody real, Arena *arena) {
    Member *members = ARENA_ARRAY(arena, Member, body.len + 2);
    memcpy(members, body.members, body.len * sizeof *members);
    size_t count = body.len;
    members[count++] = (Member){SLICE("altered"), value_boolean(true)};
    if (body_text_is_binary(real)) {
        Buffer digest = {0};
        encoding_write_sha256(&digest, real.bytes);
        const Member binary[] = {{SLICE("size"), value_at(body, "size")},
                                 {SLICE("sha256"), value_string(buffer_finish(&digest, arena))}};
        members[count++] = (Member){SLICE("binary"), value_object(arena, binary, COUNT_OF(binary))};
    }
    return value_object(arena, members, count);
}

static Value hide_in_body(Rescrubbing *work, Value body, Value message) {
    Value *content = (Value *)&object_find(body, SLICE("content"))->value, real = *content;
    size_t changes = work->changes;
    *content = hide_in_text(work, real,
                            has(body, "cut") || has(message, "truncated") || work->has_failure);
    if (work->changes == changes || has(body, "altered"))
        return body;
    Arena *arena = &work->arena;
    return mark_altered(
        body, (TypedBody){content_type_of(message, arena), .bytes = bytes_of(real, arena)}, arena);
}

// The format's own words, and what tells a task or an operation from the others. Any other text is
// from a plan or a server.
static bool is_own(Slice parent, Slice key) {
    if (slice_is(key, "name"))
        return !slice_is(parent, "steps");
    if (slice_is(parent, "visits"))
        return !slice_is(key, "unmatched");
    return slice_is_among(key, "type state role method protocol kind verdict mode wait cause "
                               "activity expires vero run_id fingerprint files contracts row_path");
}

// The tree is the line's own, and is changed in place.
static void hide(Rescrubbing *work, Value *value, Slice key) {
    if (is_text(*value)) {
        *value = hide_in_text(work, *value, false);
        return;
    }
    for (size_t i = 0; value->kind == VALUE_LIST && i < value->len; i++) {
        Value *item = (Value *)&value->items[i];
        // Of a header, only the value.
        hide(work, slice_is(key, "headers") ? (Value *)&item->items[1] : item, key);
    }
    for (size_t i = 0; value->kind == VALUE_OBJECT && i < value->len; i++) {
        Member *member = (Member *)&value->members[i];
        if (slice_is(member->key, "body"))
            member->value = hide_in_body(work, member->value, *value);
        else if (member->value.kind != VALUE_NUMBER && !is_own(key, member->key))
            hide(work, &member->value, member->key);
    }
}

// Appends the line only where it changes. One that a failed write has cut changes to nothing.
static bool rescrub_line(Rescrubbing *work, Slice text, Buffer *out) {
    _Alignas(ARENA_ALIGNMENT) char storage[16 << 10];
    work->arena = arena_over(storage, sizeof storage);
    Value line;
    bool is_whole = json_parse(text, &work->arena, &line, &(Error){0});
    work->changes = 0;
    if (is_whole) {
        work->has_failure = has(line, "failure");
        hide(work, &line, SLICE(""));
    }
    if (work->changes) {
        json_write(out, line);
        buffer_append_byte(out, '\n');
    }
    arena_free(&work->arena);
    return work->changes || !is_whole;
}

// The number of the first line that holds a secret, or 0.
static uint32_t find_first(Rescrubbing *work, LogSource *source) {
    Buffer ignored = {0};
    bool is_found = false;
    for (Slice line;
         !is_found && source->number < work->line_count && log_source_next(source, &line);)
        is_found = line.len && rescrub_line(work, line, &ignored);
    buffer_free(&ignored);
    return is_found ? source->number : 0;
}

static int copy_lines(Rescrubbing *work, const char *path, uint32_t first, int to) {
    LogSource source = log_source_open(path);
    Buffer out = {.ceiling = LOG_MAX_SIZE};
    bool is_written = true;
    for (Slice line; is_written && log_source_next(&source, &line) && line.len;) {
        bool is_early = source.number >= first && source.number <= work->line_count;
        if (!is_early || !rescrub_line(work, line, &out)) {
            buffer_append(&out, line);
            buffer_append_byte(&out, '\n');
        }
        if (out.len >= WRITE_SIZE) {
            is_written = file_write_all(to, buffer_slice(&out));
            buffer_clear(&out);
        }
    }
    int failure = is_written && file_write_all(to, buffer_slice(&out)) ? source.failure : errno;
    buffer_free(&out);
    log_source_close(&source);
    return failure;
}

// Empty where the file has been removed.
static Slice path_of(int descriptor, Arena *arena) {
    return file_real_path(arena, arena_format(arena, "/proc/self/fd/%d", descriptor));
}

static Slice beside(Slice path, const char *name, Arena *arena) {
    return arena_format(arena, "%.*s/%s", SLICE_ARG(file_directory(path)), name);
}

static int replace(Rescrubbing *work, int descriptor, Slice path, uint32_t first, Arena *arena) {
    char *temporary = (char *)beside(path, ".vero-XXXXXX", arena).data;
    int copy = mkostemp(temporary, O_CLOEXEC);
    if (copy < 0)
        return errno;
    struct stat status;
    if (fstat(descriptor, &status) == 0)
        fchmod(copy, status.st_mode & ACCESSPERMS);
    int failure = copy_lines(work, path.data, first, copy);
    if (!failure && (rename(temporary, path.data) != 0 || dup3(copy, descriptor, O_CLOEXEC) < 0))
        failure = errno;
    if (failure)
        unlink(temporary);
    close(copy);
    return failure;
}

bool log_rescrub_is_possible(int descriptor) {
    struct stat status, text;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > 0 ||
        (fstat(STDERR_FILENO, &text) == 0 && text.st_dev == status.st_dev &&
         text.st_ino == status.st_ino))
        return false;
    Arena arena = {0};
    Slice path = path_of(descriptor, &arena);
    bool is_possible = path.len && access(path.data, R_OK) == 0 &&
                       access(beside(path, ".", &arena).data, W_OK) == 0;
    arena_free(&arena);
    return is_possible;
}

int log_rescrub(int descriptor, uint64_t line_count, Scrubber *scrubber) {
    Arena arena = {0};
    Rescrubbing work = {scrubber, .line_count = line_count};
    Slice path = path_of(descriptor, &arena);
    int failure = 0;
    if (path.len) {
        LogSource source = log_source_open(path.data);
        uint32_t first = find_first(&work, &source);
        failure = first ? replace(&work, descriptor, path, first, &arena) : source.failure;
        log_source_close(&source);
    }
    if (failure && ftruncate(descriptor, 0) != 0)
        failure = errno;
    buffer_free(&work.scratch);
    arena_free(&arena);
    return failure;
}
