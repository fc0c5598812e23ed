#include "log/log_source.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { READ_SIZE = 128 << 10 };

LogSource log_source_open(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return (LogSource){.descriptor = descriptor, .failure = descriptor < 0 ? errno : 0};
}

void log_source_close(LogSource *source) {
    if (source->descriptor >= 0)
        close(source->descriptor);
    if (source->converter)
        iconv_close(source->converter);
    buffer_free(&source->unconverted);
    buffer_free(&source->bytes);
}

static Slice unread(const LogSource *source) {
    return slice_skip(buffer_slice(&source->bytes), source->next);
}

static void drop_start(Buffer *bytes, size_t count) {
    if (count == 0)
        return;
    bytes->len -= count;
    memmove(bytes->data, bytes->data + count, bytes->len);
}

// The start of a character that a read has split stays for the next.
static void convert(LogSource *source) {
    char *next = source->unconverted.data;
    size_t left = source->unconverted.len, size = 2 * left, room = size;
    char *end = buffer_reserve(&source->bytes, size);
    if (!end)
        source->failure = EFBIG;
    else if (iconv(source->converter, &next, &left, &end, &room) == (size_t)-1 && errno != EINVAL)
        source->failure = errno;
    source->bytes.len += size - room;
    drop_start(&source->unconverted, source->unconverted.len - left);
}

static bool read_more(LogSource *source) {
    if (source->failure)
        return false;
    drop_start(&source->bytes, source->next);
    source->next = 0;
    Buffer *bytes = source->converter ? &source->unconverted : &source->bytes;
    char *room = buffer_reserve(bytes, READ_SIZE);
    ssize_t count = room ? TEMP_FAILURE_RETRY(read(source->descriptor, room, READ_SIZE)) : -1;
    if (count < 0)
        source->failure = room ? errno : EFBIG;
    else
        bytes->len += (size_t)count;
    if (count > 0 && source->converter)
        convert(source);
    return count > 0;
}

Slice log_source_peek(LogSource *source) {
    read_more(source);
    const char *encoding = saved_text_utf16(unread(source));
    if (encoding) {
        source->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)source->converter == -1)
            memory_exhausted();
        source->unconverted = source->bytes;
        source->bytes = (Buffer){0};
        convert(source);
    }
    return unread(source);
}

bool log_source_next(LogSource *source, Slice *line) {
    for (size_t searched = 0; !source->at_end;) {
        Slice rest = unread(source);
        const char *end = memchr(rest.data + searched, '\n', rest.len - searched);
        searched = rest.len;
        if (!end && read_more(source))
            continue;
        *line = end ? slice_take(rest, (size_t)(end - rest.data)) : unread(source);
        source->next += line->len + (end != NULL);
        source->at_end = !end;
        source->number++;
        return !source->failure;
    }
    return false;
}
