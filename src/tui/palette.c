#include "tui/palette.h"

#include <curses.h>

enum { TERMINAL_DEFAULT = -1, DIRECT_COLORS = 1 << 24 };

static const Theme monochrome = {.looks = {
                                     [ROLE_HEADING].emphasis = EMPHASIS_BOLD,
                                     [ROLE_ACCENT].emphasis = EMPHASIS_BOLD,
                                     [ROLE_SELECTED].emphasis = EMPHASIS_REVERSE,
                                     [ROLE_RELATED].emphasis = EMPHASIS_BOLD,
                                     [ROLE_MATCH].emphasis = EMPHASIS_UNDERLINE | EMPHASIS_BOLD,
                                     [ROLE_FAILED].emphasis = EMPHASIS_BOLD,
                                     [ROLE_ERRORED].emphasis = EMPHASIS_BOLD,
                                     [ROLE_CRITICAL].emphasis = EMPHASIS_BOLD,
                                 }};

typedef struct {
    int foreground, background;
    attr_t attributes;
} Ink;

static Ink inks[ROLE_COUNT];

// xterm's values, which is what terminals with 256 colours follow from index 16 on.
static uint32_t rgb_of_index(uint32_t index) {
    static const uint32_t levels[] = {0, 95, 135, 175, 215, 255};
    if (index >= 232)
        return (8 + 10 * (index - 232)) * 0x010101;
    if (index >= 16)
        return levels[(index - 16) / 36] << 16 | levels[(index - 16) / 6 % 6] << 8 |
               levels[(index - 16) % 6];
    uint32_t on = index >= 8 ? 255 : 205;
    if (index == 8)
        return 0x7f7f7f;
    return (index & 1 ? on << 16 : 0) | (index & 2 ? on << 8 : 0) | (index & 4 ? on : 0);
}

static int distance(uint32_t a, uint32_t b) {
    int sum = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        int difference = (int)(a >> shift & 255) - (int)(b >> shift & 255);
        sum += difference * difference;
    }
    return sum;
}

static int nearest_index(uint32_t rgb) {
    // The first 16 are the user's own, so they are a last resort.
    int best = COLORS >= 256 ? 16 : 0, end = COLORS >= 256 ? 256 : COLORS >= 16 ? 16 : 8;
    for (int index = best + 1; index < end; index++)
        if (distance(rgb, rgb_of_index((uint32_t)index)) <
            distance(rgb, rgb_of_index((uint32_t)best)))
            best = index;
    return best;
}

static int resolve(Color color) {
    if (color.kind == COLOR_OF_ROW)
        return TERMINAL_DEFAULT;
    bool direct = COLORS >= DIRECT_COLORS;
    if (color.kind == COLOR_PALETTE && (int)color.value < (direct ? 8 : COLORS))
        return (int)color.value;
    if (color.kind == COLOR_PALETTE && color.value > 8 && color.value < 16)
        return (int)color.value - 8;
    uint32_t rgb = color.kind == COLOR_RGB ? color.value : rgb_of_index(color.value);
    return direct ? (int)rgb : nearest_index(rgb);
}

static attr_t attributes_of(unsigned emphasis) {
    return (emphasis & EMPHASIS_BOLD ? A_BOLD : 0) | (emphasis & EMPHASIS_DIM ? A_DIM : 0) |
           (emphasis & EMPHASIS_ITALIC ? A_ITALIC : 0) |
           (emphasis & EMPHASIS_UNDERLINE ? A_UNDERLINE : 0) |
           (emphasis & EMPHASIS_REVERSE ? A_REVERSE : 0);
}

static int pair_of(Ink ink) {
    bool is_default = ink.foreground == TERMINAL_DEFAULT && ink.background == TERMINAL_DEFAULT;
    int pair = is_default ? 0 : alloc_pair(ink.foreground, ink.background);
    return pair > 0 ? pair : 0;
}

void palette_use(const Theme *theme) {
    if (!theme || !has_colors())
        theme = &monochrome;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        const Look *look = &theme->looks[role];
        inks[role] = (Ink){resolve(look->foreground), resolve(look->background),
                           attributes_of(look->emphasis)};
    }
    // Among few colours, two of the theme's may have become one.
    Ink *selected = &inks[ROLE_SELECTED];
    if (selected->background != TERMINAL_DEFAULT &&
        selected->background == inks[ROLE_TEXT].background)
        selected->attributes |= A_REVERSE;
    int pair = pair_of(inks[ROLE_TEXT]);
    cchar_t blank;
    setcchar(&blank, L" ", A_NORMAL, 0, &pair);
    bkgrndset(&blank);
}

static Ink over(Ink top, Ink below) {
    return (Ink){top.foreground != TERMINAL_DEFAULT ? top.foreground : below.foreground,
                 top.background != TERMINAL_DEFAULT ? top.background : below.background,
                 top.attributes | below.attributes};
}

static Ink ink_of(Role role, Role row) {
    Ink ink = over(inks[row], inks[ROLE_TEXT]);
    // On a reversed row each colour would become a patch of background.
    if (role == ROLE_TEXT || (inks[row].attributes & A_REVERSE && role != ROLE_MATCH))
        return ink;
    Ink own = over(inks[role], ink);
    if (own.foreground == own.background)
        own.foreground = ink.foreground;
    return own;
}

void palette_select(Role role, Role row) {
    Ink ink = ink_of(role, row);
    int pair = pair_of(ink);
    wattr_set(stdscr, ink.attributes, 0, &pair);
}
