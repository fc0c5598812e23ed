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
