#include "kinds/http/gzip.h"

#include "base/memory.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_ONLY = 16, BEST_RATIO = 1032, SMALLEST_STEP = 256 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t gzip_expected_size(Slice compressed) {
    size_t size = 0;
    for (size_t i = 1; i <= 4 && i <= compressed.len; i++)
        size = size << 8 | (unsigned char)compressed.data[compressed.len - i];
    return smaller(size, compressed.len * BEST_RATIO);
}

// Inflates into `step` more bytes of the buffer. At the ceiling, one byte shows if there is more.
static int inflate_step(z_stream *stream, Buffer *out, size_t step) {
    size_t room = smaller(step, (out->ceiling ? out->ceiling : BUFFER_DEFAULT_CEILING) - out->len);
    unsigned char beyond = 0;
    stream->next_out = room ? (unsigned char *)buffer_reserve(out, room) : &beyond;
    stream->avail_out = room ? (uInt)room : 1;
    int status = inflate(stream, Z_NO_FLUSH);
    if (room)
        out->len += room - stream->avail_out;
    else
        out->overflowed = stream->avail_out == 0;
    return status;
}

static const char *inflate_members(z_stream *stream, Buffer *out, size_t expected) {
    while (!out->overflowed) {
        size_t spare = out->capacity - out->len;
        size_t step = spare ? spare : (out->len ? out->len : expected) + SMALLEST_STEP;
        int status = inflate_step(stream, out, step);
        if (status == Z_MEM_ERROR)
            memory_exhausted();
        if (status == Z_STREAM_END && stream->avail_in == 0)
            break;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status != Z_OK)
            return stream->msg ? stream->msg : "it ends too soon";
    }
    return NULL;
}

const char *gzip_expand(Slice compressed, Buffer *out) {
    z_stream stream = {.next_in = (const unsigned char *)compressed.data,
                       .avail_in = (uInt)compressed.len};
    if (inflateInit2(&stream, GZIP_ONLY + MAX_WBITS) != Z_OK)
        memory_exhausted();
    const char *fault = inflate_members(&stream, out, gzip_expected_size(compressed));
    inflateEnd(&stream);
    return fault;
}
