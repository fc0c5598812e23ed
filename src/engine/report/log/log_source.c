#include "report/log/log_source.h"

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
    buffer_free(&source->bytes);
}

static Slice unread(const LogSource *source) {
    return slice_skip(buffer_slice(&source->bytes), source->next);
}

static bool read_more(LogSource *source) {
    Buffer *bytes = &source->bytes;
    if (source->failure)
        return false;
    if (source->next) {
        bytes->len -= source->next;
        memmove(bytes->data, bytes->data + source->next, bytes->len);
        source->next = 0;
    }
    char *room = buffer_reserve(bytes, READ_SIZE);
    ssize_t count = room ? TEMP_FAILURE_RETRY(read(source->descriptor, room, READ_SIZE)) : -1;
    if (count < 0)
        source->failure = room ? errno : EFBIG;
    else
        bytes->len += (size_t)count;
    return count > 0;
}

Slice log_source_peek(LogSource *source) {
    read_more(source);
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
