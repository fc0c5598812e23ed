#include "base/file.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <uniconv.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };

static _Thread_local FileObserver *current_observer;

FileObserver *file_observe(FileObserver *observer) {
    FileObserver *before = current_observer;
    current_observer = observer;
    return before;
}

// Returns 0 or an errno value.
static int read_to_end(int descriptor, size_t max_size, Buffer *out) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    size_t expected = (size_t)status.st_size;
    for (size_t total = 0; expected <= max_size && total <= max_size;) {
        size_t room = total <= expected && expected ? expected - total + 1 : READ_SIZE;
        char *end = buffer_reserve(out, room);
        if (!end)
            break;
        ssize_t count = read(descriptor, end, room);
        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR)
            return errno;
        if (count > 0) {
            out->len += (size_t)count;
            total += (size_t)count;
        }
    }
    return EFBIG;
}

static bool explain(int cause, size_t max_size, Arena *arena, Error *error) {
    switch (cause) {
    case 0:
        return true;
    case ENOENT:
        return error_set(error, arena, "no such file");
    case EISDIR:
        return error_set(error, arena, "it is a directory");
    case EFBIG:
        return error_set(error, arena, "it is over the limit of %zu MiB", max_size >> 20);
    default:
        return error_set(error, arena, "%s", strerror(cause));
    }
}

bool file_read(Slice path, size_t max_size, Buffer *out, Arena *arena, Error *error) {
    if (slice_contains(path, SLICE("\0")))
        return error_set(error, arena, "a path cannot hold a NUL byte");
    size_t start = out->len;
    int descriptor = open(arena_copy(arena, path).data, O_RDONLY | O_CLOEXEC);
    int cause = descriptor < 0 ? errno : read_to_end(descriptor, max_size, out);
    if (descriptor >= 0)
        close(descriptor);
    if (current_observer)
        current_observer->has_read(current_observer, path, slice_skip(buffer_slice(out), start));
    return explain(cause, max_size, arena, error);
}

bool file_read_input(size_t max_size, Buffer *out, Arena *arena, Error *error) {
    return explain(read_to_end(STDIN_FILENO, max_size, out), max_size, arena, error);
}

bool file_write_all(int descriptor, Slice bytes) {
    while (bytes.len) {
        ssize_t count = write(descriptor, bytes.data, bytes.len);
        if (count >= 0)
            bytes = slice_skip(bytes, (size_t)count);
        else if (errno == EAGAIN) // some CI runners hand over a non-blocking pipe
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

Slice file_name(Slice path) {
    return slice_after_last(path, '/');
}

Slice file_directory(Slice path) {
    size_t with_slash = path.len - file_name(path).len;
    return slice_take(path, with_slash > 1 ? with_slash - 1 : with_slash);
}

bool file_has_extension(Slice path, const char *extension) {
    return slice_ends_with_caseless(path, slice_of(extension));
}

bool file_is_yaml(Slice path) {
    return file_has_extension(path, ".yaml") || file_has_extension(path, ".yml");
}

Slice file_join(Arena *arena, Slice directory, Slice path) {
    Buffer joined = {0};
    if (directory.len && !slice_starts_with(path, SLICE("/"))) {
        buffer_append(&joined, directory);
        if (!slice_ends_with(directory, SLICE("/")))
            buffer_append_byte(&joined, '/');
    }
    buffer_append(&joined, path);
    return buffer_finish(&joined, arena);
}

Slice file_real_path(Arena *arena, Slice path) {
    char *real =
        slice_contains(path, SLICE("\0")) ? NULL : realpath(arena_copy(arena, path).data, NULL);
    Slice copy = real ? arena_copy(arena, slice_of(real)) : SLICE("");
    free(real);
    return copy;
}

// Real, and with one slash at its end.
static Slice folder_of(Slice path, Arena *arena) {
    Slice real = file_real_path(arena, file_join(arena, file_directory(path), SLICE(".")));
    return slice_is(real, "/") ? real : arena_format(arena, "%.*s/", SLICE_ARG(real));
}

Slice file_way_between(Arena *arena, Slice from, Slice to) {
    from = folder_of(from, arena);
    to = folder_of(to, arena);
    size_t shared = 0;
    for (size_t i = 0; i < from.len && i < to.len && from.data[i] == to.data[i]; i++)
        shared = from.data[i] == '/' ? i + 1 : shared;
    Buffer path = {0};
    for (size_t i = shared; i < from.len; i++)
        buffer_append_text(&path, from.data[i] == '/' ? "../" : "");
    buffer_append(&path, slice_skip(to, shared));
    return buffer_finish(&path, arena);
}

static void mix_in(FileObserver *observer, Slice path, Slice bytes) {
    const FileDigest *digest = (const FileDigest *)observer;
    *digest->hash = slice_hash(bytes, *digest->hash);
    if (digest->outer)
        digest->outer->has_read(digest->outer, path, bytes);
}

void file_digest_start(FileDigest *digest, uint64_t *hash) {
    digest->observer.has_read = mix_in;
    digest->hash = hash;
    digest->outer = file_observe(&digest->observer);
}

void file_digest_stop(const FileDigest *digest) {
    file_observe(digest->outer);
}

const char *saved_text_utf16(Slice bytes) {
    return slice_starts_with(bytes, SLICE("\xff\xfe"))   ? "UTF-16LE"
           : slice_starts_with(bytes, SLICE("\xfe\xff")) ? "UTF-16BE"
                                                         : NULL;
}

// Takes over what libunistring has allocated, which is NULL where it could not convert.
static bool adopt(void *converted, size_t len, Arena *arena, Slice *result) {
    if (!converted && errno == ENOMEM)
        memory_exhausted();
    arena_on_release(arena, free, converted);
    *result = (Slice){converted, converted ? len : 0};
    return converted;
}

bool saved_text_decode_or(Slice bytes, const char *code_page, Arena *arena, Slice *text,
                          Error *error) {
    const char *utf16 = saved_text_utf16(bytes);
    if (utf16 || (code_page && text_skip_bom(bytes).len == bytes.len && !text_is_utf8(bytes))) {
        size_t len = 0;
        uint8_t *utf8 = u8_conv_from_encoding(utf16 ? utf16 : code_page, iconveh_error, bytes.data,
                                              bytes.len, NULL, NULL, &len);
        bool is_cut = utf16 && bytes.len % 2;
        if (!adopt(utf8, len, arena, &bytes) || is_cut)
            return utf16 ? error_set(error, arena,
                                     "the file starts as UTF-16 but is not valid UTF-16")
                         : error_set(error, arena,
                                     "the file is in neither UTF-8 nor %s; save it in UTF-8",
                                     code_page);
    }
    *text = bytes.len ? text_skip_bom(bytes) : SLICE("");
    return true;
}

bool saved_text_decode(Slice bytes, Arena *arena, Slice *text, Error *error) {
    return saved_text_decode_or(bytes, NULL, arena, text, error);
}

bool saved_text_encode(Slice text, Slice original, Arena *arena, Slice *bytes) {
    const char *utf16 = saved_text_utf16(original);
    Buffer out = {0};
    buffer_append_text(&out, utf16 || text_skip_bom(original).len < original.len ? "\uFEFF" : "");
    buffer_append(&out, text);
    *bytes = buffer_finish(&out, arena);
    if (!utf16)
        return true;
    size_t len = 0;
    char *wide = u8_conv_to_encoding(utf16, iconveh_error, (const uint8_t *)bytes->data, bytes->len,
                                     NULL, NULL, &len);
    return adopt(wide, len, arena, bytes);
}
