// Validating agrees with building, and what is written reads back the same.
#include "fuzz.h"

#include "base/text.h"
#include "value/json.h"

static Slice text_of(Value value, Arena *arena) {
    Buffer text = {0};
    json_write(&text, value);
    return buffer_finish(&text, arena);
}

static void require_round_trip(Value value, Arena *arena) {
    Slice text = text_of(value, arena);
    Value again;
    FUZZ_REQUIRE(text_is_utf8(text));
    FUZZ_REQUIRE(json_parse(text, arena, &again, &(Error){0}));
    FUZZ_REQUIRE(value_equal(value, again));
    FUZZ_REQUIRE(value_hash(value) == value_hash(again));
    FUZZ_REQUIRE(slice_equal(text, text_of(value_copy(again, arena), arena)));
}

static void require_string_round_trip(Slice bytes, Arena *arena) {
    Value string;
    FUZZ_REQUIRE(json_parse(text_of(value_string(bytes), arena), arena, &string, &(Error){0}));
    FUZZ_REQUIRE(slice_equal(value_text(string), bytes) == text_is_utf8(bytes));
}

void fuzz_one(Slice input, Arena *arena) {
    Value value;
    Error built = {0}, validated = {0};
    bool is_json = json_parse(input, arena, &value, &built);
    FUZZ_REQUIRE(json_parse(input, arena, NULL, &validated) == is_json);
    require_string_round_trip(input, arena);
    if (is_json) {
        FUZZ_REQUIRE(text_is_utf8(input));
        require_round_trip(value, arena);
        return;
    }
    fuzz_require_message(built.message);
    FUZZ_REQUIRE(slice_equal(built.message, validated.message));
    FUZZ_REQUIRE(built.line && built.line == validated.line && built.column == validated.column);
}
