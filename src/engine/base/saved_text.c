#include "base/saved_text.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <uniconv.h>

const char *saved_text_utf16(Slice bytes) {
    return slice_starts_with(bytes, SLICE("\xff\xfe"))   ? "UTF-16LE"
           : slice_starts_with(bytes, SLICE("\xfe\xff")) ? "UTF-16BE"
                                                         : NULL;
}

static bool convert(Slice *bytes, const char *encoding, Arena *arena) {
    if (bytes->len % 2)
        return false;
    size_t len = 0;
    uint8_t *text =
        u8_conv_from_encoding(encoding, iconveh_error, bytes->data, bytes->len, NULL, NULL, &len);
    if (!text && errno == ENOMEM)
        memory_exhausted();
    if (!text)
        return false;
    arena_on_release(arena, free, text);
    *bytes = (Slice){(const char *)text, len};
    return true;
}

bool saved_text_decode(Slice bytes, Arena *arena, Slice *text, Error *error) {
    const char *encoding = saved_text_utf16(bytes);
    if (encoding && !convert(&bytes, encoding, arena))
        return error_set(error, arena, "the file starts as UTF-16 but is not valid UTF-16");
    *text = bytes.len ? text_skip_bom(bytes) : SLICE("");
    return true;
}
