#include "tui/look.h"

#include "base/encoding.h"
#include "base/error.h"

// In the order of the terminal's palette.
static const char *const color_names[] = {
    "black",        "red",           "green",       "yellow",         "blue",
    "magenta",      "cyan",          "white",       "bright-black",   "bright-red",
    "bright-green", "bright-yellow", "bright-blue", "bright-magenta", "bright-cyan",
    "bright-white",
};

// In the order of Emphasis.
static const char *const emphasis_names[] = {"bold", "dim", "italic", "underline", "reverse"};

// Its place among the names, or -1.
static int find_name(const char *const *names, size_t count, Suggestion *word) {
    for (size_t i = 0; i < count; i++) {
        if (slice_is_caseless(word->typed, names[i]))
            return (int)i;
        suggestion_offer(word, slice_of(names[i]));
    }
    return -1;
}

static bool parse_rgb(Slice word, Color *color) {
    *color = (Color){COLOR_RGB, 0};
    for (size_t i = 1; i < word.len; i++) {
        if (encoding_hex_digit(word.data[i]) < 0)
            return false;
        color->value = color->value << 4 | (uint32_t)encoding_hex_digit(word.data[i]);
    }
    return word.len == strlen("#rrggbb") && word.data[0] == '#';
}

static bool parse_color(Suggestion *word, Color *color) {
    int named = find_name(color_names, COUNT_OF(color_names), word);
    uint64_t index = (uint64_t)named;
    if (named >= 0 || slice_to_unsigned(word->typed, UINT8_MAX, &index))
        *color = (Color){COLOR_PALETTE, (uint32_t)index};
    else if (slice_is_caseless(word->typed, "default"))
        *color = (Color){COLOR_OF_ROW, 0};
    else
        return parse_rgb(word->typed, color);
    return true;
}

bool look_parse(Slice words, Look *look, Arena *arena, Error *error) {
    *look = (Look){0};
    Color *next = &look->foreground;
    while (words.data) {
        Suggestion word = {.typed = slice_split(&words, ' ')};
        int emphasis = find_name(emphasis_names, COUNT_OF(emphasis_names), &word);
        Color color;
        if (word.typed.len == 0)
            continue;
        if (emphasis >= 0) {
            look->emphasis |= 1U << emphasis;
        } else if (slice_is_caseless(word.typed, "on")) {
            next = &look->background;
        } else if (!parse_color(&word, &color)) {
            return error_set(error, arena, "\"%.*s\" is no colour or emphasis%s",
                             SLICE_ARG(word.typed),
                             word.best.len ? suggestion_words(&word, arena)
                                           : "; write a name such as red, 0 to 255, or #rrggbb");
        } else if (!next) {
            return error_set(error, arena, "two colours; put \"on\" before the background");
        } else {
            *next = color;
            next = NULL;
        }
    }
    return next != &look->background || error_set(error, arena, "\"on\" needs a colour after it");
}
