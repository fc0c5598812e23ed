// Each entry, once quoted, reads back the same, and the kind of line end changes nothing.
#include "fuzz.h"

#include "base/text.h"
#include "plan/env/override.h"

static Slice quoted(const DotenvEntry *entry, Arena *arena) {
    Buffer line = {0};
    buffer_format(&line, "export %.*s=\"", SLICE_ARG(entry->name));
    for (size_t i = 0; i < entry->value.len; i++) {
        char c = entry->value.data[i];
        if (c == '"' || c == '\\' || c == '\r')
            buffer_append_byte(&line, '\\');
        buffer_append(&line, c == '\r' ? SLICE("r") : (Slice){&c, 1});
    }
    buffer_append_byte(&line, '"');
    return buffer_finish(&line, arena);
}

static void require_next(Dotenv *dotenv, const DotenvEntry *expected, uint32_t line, Arena *arena) {
    DotenvEntry entry;
    FUZZ_REQUIRE(dotenv_next(dotenv, arena, &entry));
    FUZZ_REQUIRE(entry.line == line && entry.fault == expected->fault);
    FUZZ_REQUIRE(entry.fault || slice_equal(entry.name, expected->name));
    FUZZ_REQUIRE(entry.fault || slice_equal(entry.value, expected->value));
}

void fuzz_one(Slice input, Arena *arena) {
    if (!text_is_utf8(input))
        return;
    Dotenv dotenv = {.rest = input}, crlf = {.rest = fuzz_with_crlf(input, arena)};
    DotenvEntry entry;
    for (uint32_t line = 0; dotenv_next(&dotenv, arena, &entry); line = entry.line) {
        FUZZ_REQUIRE(entry.line > line);
        require_next(&crlf, &entry, entry.line, arena);
        if (!entry.fault)
            require_next(&(Dotenv){.rest = quoted(&entry, arena)}, &entry, 1, arena);
    }
    FUZZ_REQUIRE(!dotenv_next(&crlf, arena, &entry));
}
