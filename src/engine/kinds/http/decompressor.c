#define ZLIB_CONST
#include "kinds/http/decompressor.h"

#include "base/memory.h"

#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

enum { GZIP_ONLY = 16, ZLIB_METHOD_MASK = 0x0f };
enum { BEST_RATIO = 1032, USUAL_RATIO = 16, SMALLEST_STEP = 256 };

struct Decompressor {
    Coding coding;
    bool has_begun, has_ended;
    z_stream zlib;
    BrotliDecoderState *brotli;
    ZSTD_DStream *zstd;
};

const char *coding_name(Coding coding) {
    static const char *const names[CODING_OTHER + 1] = {[CODING_GZIP] = "gzip",
                                                        [CODING_DEFLATE] = "deflate",
                                                        [CODING_BROTLI] = "br",
                                                        [CODING_ZSTD] = "zstd"};
    return names[coding];
}

static Coding coding_named(Slice name) {
    if (!name.len || slice_is_caseless(name, "identity") || slice_is_caseless(name, "none"))
        return CODING_NONE;
    for (Coding coding = CODING_GZIP; coding < CODING_OTHER; coding++) {
        if (slice_is_caseless(name, coding_name(coding)))
            return coding;
    }
    return slice_is_caseless(name, "x-gzip") ? CODING_GZIP : CODING_OTHER;
}

Coding coding_of(Fields headers) {
    Coding coding = CODING_NONE;
    for (size_t i = 0; i < headers.count; i++) {
        if (!slice_is_caseless(headers.items[i].name, "Content-Encoding"))
            continue;
        for (Slice rest = headers.items[i].value; rest.len;) {
            Coding next = coding_named(slice_trim(slice_split(&rest, ',')));
            if (next != CODING_NONE)
                coding = coding == CODING_NONE ? next : CODING_OTHER;
        }
    }
    return coding;
}

const char *coding_undone(Fields headers) {
    const char *name = coding_name(coding_of(headers));
    return name ? name : coding_name(CODING_GZIP);
}

Decompressor *decompressor_new(Coding coding) {
    Decompressor *decompressor = MEMORY_NEW(Decompressor);
    decompressor->coding = coding;
    return decompressor;
}

void decompressor_free(Decompressor *decompressor) {
    if (!decompressor)
        return;
    inflateEnd(&decompressor->zlib);
    BrotliDecoderDestroyInstance(decompressor->brotli);
    ZSTD_freeDStream(decompressor->zstd);
    free(decompressor);
}

// Some servers send deflate without zlib's wrapper, and browsers read both.
static int window_bits(Coding coding, char first) {
    if (coding == CODING_GZIP)
        return GZIP_ONLY + MAX_WBITS;
    return (first & ZLIB_METHOD_MASK) == Z_DEFLATED ? MAX_WBITS : -MAX_WBITS;
}

static void begin(Decompressor *it, char first) {
    if (it->coding == CODING_BROTLI)
        it->has_begun = (it->brotli = BrotliDecoderCreateInstance(NULL, NULL, NULL)) != NULL;
    else if (it->coding == CODING_ZSTD)
        it->has_begun = (it->zstd = ZSTD_createDStream()) != NULL;
    else
        it->has_begun = inflateInit2(&it->zlib, window_bits(it->coding, first)) == Z_OK;
    if (!it->has_begun)
        memory_exhausted();
}

// Each of these three leaves in `*room` what it has not filled.

static const char *run_zlib(Decompressor *it, Slice *in, unsigned char *out, size_t *room) {
    z_stream *zlib = &it->zlib;
    if (it->has_ended)
        inflateReset(zlib);
    zlib->next_in = (const unsigned char *)in->data;
    zlib->avail_in = (uInt)in->len;
    zlib->next_out = out;
    zlib->avail_out = (uInt)*room;
    int status = inflate(zlib, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
        memory_exhausted();
    *in = slice_skip(*in, in->len - zlib->avail_in);
    *room = zlib->avail_out;
    it->has_ended = status == Z_STREAM_END;
    if (it->has_ended || status == Z_OK || status == Z_BUF_ERROR)
        return NULL;
    return zlib->msg ? zlib->msg : zError(status);
}

static const char *run_brotli(Decompressor *it, Slice *in, unsigned char *out, size_t *room) {
    if (it->has_ended)
        return "there is more after its end";
    const unsigned char *next = (const unsigned char *)in->data;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(it->brotli, &in->len, &next, room, &out, NULL);
    in->data = (const char *)next;
    it->has_ended = result == BROTLI_DECODER_RESULT_SUCCESS;
    return result == BROTLI_DECODER_RESULT_ERROR ? "invalid data" : NULL;
}

static const char *run_zstd(Decompressor *it, Slice *in, ZSTD_outBuffer out, size_t *room) {
    ZSTD_inBuffer input = {in->data, in->len, 0};
    size_t result = ZSTD_decompressStream(it->zstd, &out, &input);
    *in = slice_skip(*in, input.pos);
    *room -= out.pos;
    it->has_ended = result == 0;
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

const char *decompressor_run(Decompressor *decompressor, Slice *in, char *out, size_t *len) {
    if (!in->len && !decompressor_is_midway(decompressor)) {
        *len = 0;
        return NULL;
    }
    if (!decompressor->has_begun)
        begin(decompressor, in->data[0]);
    size_t room = *len;
    const char *fault = NULL;
    if (decompressor->coding == CODING_BROTLI)
        fault = run_brotli(decompressor, in, (unsigned char *)out, &room);
    else if (decompressor->coding == CODING_ZSTD)
        fault = run_zstd(decompressor, in, (ZSTD_outBuffer){out, room, 0}, &room);
    else
        fault = run_zlib(decompressor, in, (unsigned char *)out, &room);
    *len -= room;
    return fault;
}

bool decompressor_is_midway(const Decompressor *decompressor) {
    return decompressor->has_begun && !decompressor->has_ended;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// gzip's last member says it, and is believed as far as deflate can reach.
size_t coding_expected_size(Coding coding, Slice compressed) {
    if (coding != CODING_GZIP)
        return compressed.len * USUAL_RATIO;
    size_t size = 0;
    for (size_t i = 1; i <= 4 && i <= compressed.len; i++)
        size = size << 8 | (unsigned char)compressed.data[compressed.len - i];
    return smaller(size, compressed.len * BEST_RATIO);
}

// At the ceiling, one more byte shows whether the buffer has overflowed.
static const char *expand(Decompressor *decompressor, Slice in, size_t expected, Buffer *out) {
    size_t ceiling = out->ceiling ? out->ceiling : BUFFER_DEFAULT_CEILING;
    for (bool is_filled = true; in.len || (is_filled && decompressor_is_midway(decompressor));) {
        size_t spare = out->capacity - out->len;
        size_t step = spare ? spare : (out->len ? out->len : expected) + SMALLEST_STEP;
        size_t room = smaller(step, ceiling - out->len), len = room ? room : 1;
        char beyond = 0;
        const char *fault =
            decompressor_run(decompressor, &in, room ? buffer_reserve(out, room) : &beyond, &len);
        out->overflowed = len > room;
        if (fault || out->overflowed)
            return fault;
        out->len += len;
        is_filled = len && len == room;
    }
    return decompressor_is_midway(decompressor) ? "it ends too soon" : NULL;
}

const char *coding_decompress(Coding coding, Slice compressed, Buffer *out) {
    Decompressor *decompressor = decompressor_new(coding);
    const char *fault =
        expand(decompressor, compressed, coding_expected_size(coding, compressed), out);
    decompressor_free(decompressor);
    return fault;
}
