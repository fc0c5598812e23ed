#include "tui/term/theme.h"

#include "base/encoding.h"
#include "base/file.h"
#include "tui/term/curses_library.h"
#include "value/yaml_node.h"

#include <dirent.h>
#include <unistd.h>

// As a theme file writes it.
static const char *role_name(Role role) {
    static const char *const names[ROLE_COUNT] = {
        [ROLE_TEXT] = "text",           [ROLE_MUTED] = "muted",
        [ROLE_HEADING] = "heading",     [ROLE_ACCENT] = "accent",
        [ROLE_BORDER] = "border",       [ROLE_BAR] = "bar",
        [ROLE_SELECTED] = "selected",   [ROLE_RELATED] = "related",
        [ROLE_MATCH] = "match",         [ROLE_SECRET] = "secret",
        [ROLE_WAITING] = "waiting",     [ROLE_RUNNING] = "running",
        [ROLE_PASSED] = "passed",       [ROLE_FAILED] = "failed",
        [ROLE_ERRORED] = "errored",     [ROLE_SKIPPED] = "skipped",
        [ROLE_CANCELLED] = "cancelled", [ROLE_DNS] = "dns",
        [ROLE_CONNECT] = "connect",     [ROLE_TLS] = "tls",
        [ROLE_TTFB] = "ttfb",           [ROLE_TRANSFER] = "transfer",
        [ROLE_CRITICAL] = "critical",   [ROLE_KEY] = "key",
        [ROLE_STRING] = "string",       [ROLE_NUMBER] = "number",
        [ROLE_LITERAL] = "literal",
    };
    return names[role];
}

Role role_of_scalar(ValueKind kind) {
    return kind == VALUE_STRING ? ROLE_STRING : kind == VALUE_NUMBER ? ROLE_NUMBER : ROLE_LITERAL;
}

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

// Words such as "bold red", "208 on black" or "#ffffff on #1d2021".
static bool parse_style(Slice words, RoleStyle *style, Arena *arena, Error *error) {
    *style = (RoleStyle){0};
    Color *next = &style->foreground;
    while (words.data) {
        Suggestion word = {.typed = slice_split(&words, ' ')};
        int emphasis = find_name(emphasis_names, COUNT_OF(emphasis_names), &word);
        Color color;
        if (word.typed.len == 0)
            continue;
        if (emphasis >= 0) {
            style->emphasis |= 1U << emphasis;
        } else if (slice_is_caseless(word.typed, "on")) {
            next = &style->background;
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
    return next != &style->background || error_set(error, arena, "\"on\" needs a colour after it");
}

typedef VECTOR(Slice) Names;

static void list_names(const ThemeFolders *folders, Arena *arena, Names *names) {
    for (size_t i = 0; i < COUNT_OF(folders->folders); i++) {
        DIR *folder = opendir(arena_copy(arena, folders->folders[i]).data);
        for (const struct dirent *entry; folder && (entry = readdir(folder));) {
            Slice name = slice_of(entry->d_name);
            if (slice_ends_with(name, SLICE(".yaml")) && name.data[0] != '.')
                VECTOR_PUSH(names, arena_copy(arena, slice_take(name, name.len - strlen(".yaml"))));
        }
        if (folder)
            closedir(folder);
    }
}

Slice theme_next_name(const ThemeFolders *folders, Slice name, Arena *arena) {
    Names names = {0};
    list_names(folders, arena, &names);
    Slice first = {0}, next = {0};
    for (const Slice *known = names.items; known < names.items + names.count; known++) {
        if (!first.data || slice_compare(*known, first) < 0)
            first = *known;
        if (slice_compare(*known, name) > 0 && (!next.data || slice_compare(*known, next) < 0))
            next = *known;
    }
    VECTOR_FREE(&names);
    return next.data ? next : first;
}

static bool fail_unknown(const ThemeFolders *folders, Slice name, Arena *arena, Error *error) {
    Buffer known = {0};
    for (Slice last = {0}, next;
         slice_compare(next = theme_next_name(folders, last, arena), last) > 0; last = next)
        buffer_format(&known, "%s%.*s", last.len ? ", " : "; there are ", SLICE_ARG(next));
    return error_set(error, arena, "no theme is named \"%.*s\"%s", SLICE_ARG(name),
                     buffer_finish(&known, arena).data);
}

// Empty where no folder has it.
static Slice find_path(const ThemeFolders *folders, Slice name, Arena *arena) {
    if (slice_contains(name, SLICE("/")) || file_is_yaml(name))
        return name;
    for (size_t i = 0; i < COUNT_OF(folders->folders); i++) {
        Slice path =
            arena_format(arena, "%.*s/%.*s.yaml", SLICE_ARG(folders->folders[i]), SLICE_ARG(name));
        if (folders->folders[i].len && access(path.data, F_OK) == 0)
            return path;
    }
    return (Slice){0};
}

bool theme_exists(const ThemeFolders *folders, Slice name, Arena *arena) {
    return find_path(folders, name, arena).len > 0;
}

static bool read_role(const YamlPair *pair, Arena *arena, Theme *theme, Error *error) {
    Suggestion suggestion = {.typed = pair->key.kind == NODE_SCALAR ? yaml_node_text(&pair->key)
                                                                    : SLICE("")};
    for (Role role = 0; role < ROLE_COUNT; role++) {
        suggestion_offer(&suggestion, slice_of(role_name(role)));
        if (!slice_is(suggestion.typed, role_name(role)))
            continue;
        if (pair->value.kind != NODE_SCALAR || pair->value.len == 0)
            return error_set(error, arena,
                             "%s needs a look such as bold red; quote one that holds a #, "
                             "as in \"#ff8700\"",
                             role_name(role));
        return parse_style(yaml_node_text(&pair->value), &theme->styles[role], arena, error);
    }
    return error_set(error, arena, "unknown role \"%.*s\"%s", SLICE_ARG(suggestion.typed),
                     suggestion_words(&suggestion, arena));
}

static bool read_roles(const YamlDocument *document, Arena *arena, Theme *theme, Error *error) {
    if (document->faults.count) {
        *error = document->faults.items[0];
        return false;
    }
    const YamlNode *root = &document->root;
    if (root->kind != NODE_MAP) {
        error_set(error, arena, "a theme maps roles to looks, as in `failed: bold red`");
        error->line = root->line;
        return false;
    }
    for (const YamlPair *pair = root->pairs; pair < root->pairs + root->len; pair++) {
        if (!read_role(pair, arena, theme, error)) {
            error->line = pair->key.line;
            return false;
        }
    }
    return true;
}

static bool read_theme(const ThemeFolders *folders, Slice name, Arena *arena, Theme *theme,
                       Error *error) {
    Slice path = find_path(folders, name, arena);
    if (path.len == 0)
        return fail_unknown(folders, name, arena, error);
    Buffer bytes = {0};
    YamlDocument document = {0};
    bool read = file_read(path, FILE_MAX_SIZE, &bytes, arena, error) &&
                yaml_node_parse(buffer_slice(&bytes), arena, &document, error) &&
                read_roles(&document, arena, theme, error);
    if (!read)
        error->file = path;
    VECTOR_FREE(&document.faults);
    buffer_free(&bytes);
    return read;
}

bool theme_load(const ThemeFolders *folders, Slice name, Arena *arena, Theme *theme, Error *error) {
    *theme = (Theme){.name = name};
    const ThemeFolders installed = {{SLICE(""), folders->folders[1]}};
    if (theme_exists(&installed, SLICE("default"), arena) &&
        !read_theme(&installed, SLICE("default"), arena, theme, error))
        return false;
    return read_theme(folders, name, arena, theme, error);
}

enum { TERMINAL_DEFAULT = -1, DIRECT_COLORS = 1 << 24 };

static const Theme monochrome = {.styles = {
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
} CursesStyle;

static CursesStyle styles_in_use[ROLE_COUNT];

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
    int best = *curses.COLORS >= 256 ? 16 : 0, end = *curses.COLORS >= 256  ? 256
                                                     : *curses.COLORS >= 16 ? 16
                                                                            : 8;
    for (int index = best + 1; index < end; index++)
        if (distance(rgb, rgb_of_index((uint32_t)index)) <
            distance(rgb, rgb_of_index((uint32_t)best)))
            best = index;
    return best;
}

static int resolve(Color color) {
    if (color.kind == COLOR_OF_ROW)
        return TERMINAL_DEFAULT;
    bool direct = *curses.COLORS >= DIRECT_COLORS;
    if (color.kind == COLOR_PALETTE && (int)color.value < (direct ? 8 : *curses.COLORS))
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

static int pair_of(CursesStyle style) {
    bool is_default = style.foreground == TERMINAL_DEFAULT && style.background == TERMINAL_DEFAULT;
    int pair = is_default ? 0 : curses.alloc_pair(style.foreground, style.background);
    return pair > 0 ? pair : 0;
}

void theme_use(const Theme *theme) {
    if (!theme || !curses.has_colors())
        theme = &monochrome;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        const RoleStyle *style = &theme->styles[role];
        styles_in_use[role] = (CursesStyle){resolve(style->foreground), resolve(style->background),
                                            attributes_of(style->emphasis)};
    }
    // Among few colours, two of the theme's may have become one.
    CursesStyle *selected = &styles_in_use[ROLE_SELECTED];
    if (selected->background != TERMINAL_DEFAULT &&
        selected->background == styles_in_use[ROLE_TEXT].background)
        selected->attributes |= A_REVERSE;
    int pair = pair_of(styles_in_use[ROLE_TEXT]);
    cchar_t blank;
    curses.setcchar(&blank, L" ", A_NORMAL, 0, &pair);
    curses.bkgrndset(&blank);
}

bool theme_tells_phases_apart(void) {
    for (Role role = ROLE_DNS; role <= ROLE_TRANSFER; role++)
        for (Role other = ROLE_DNS; other < role; other++)
            if (styles_in_use[role].foreground == styles_in_use[other].foreground)
                return false;
    return true;
}

static CursesStyle over(CursesStyle top, CursesStyle below) {
    return (CursesStyle){top.foreground != TERMINAL_DEFAULT ? top.foreground : below.foreground,
                         top.background != TERMINAL_DEFAULT ? top.background : below.background,
                         top.attributes | below.attributes};
}

static CursesStyle style_of(Role role, Role row) {
    CursesStyle style = over(styles_in_use[row], styles_in_use[ROLE_TEXT]);
    // On a reversed row each colour would become a patch of background.
    if (role == ROLE_TEXT || (styles_in_use[row].attributes & A_REVERSE && role != ROLE_MATCH))
        return style;
    CursesStyle own = over(styles_in_use[role], style);
    if (own.foreground == own.background)
        own.foreground = style.foreground;
    return own;
}

void theme_select(Role role, Role row) {
    CursesStyle style = style_of(role, row);
    int pair = pair_of(style);
    curses.attr_set(style.attributes, 0, &pair);
}
