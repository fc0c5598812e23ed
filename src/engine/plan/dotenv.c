#include "plan/dotenv.h"

#include "base/text.h"

#include <unictype.h>

static bool is_at(const Dotenv *dotenv, const char *set) {
    return dotenv->rest.len && ascii_is_one_of(dotenv->rest.data[0], set);
}

// Any line end comes out as LF.
static char take_byte(Dotenv *dotenv) {
    char c = dotenv->rest.data[0];
    dotenv->rest = slice_skip(dotenv->rest, slice_starts_with(dotenv->rest, SLICE("\r\n")) ? 2 : 1);
    if (c != '\r' && c != '\n')
        return c;
    dotenv->lines_read++;
    return '\n';
}

static void skip_all(Dotenv *dotenv, const char *set) {
    while (is_at(dotenv, set))
        take_byte(dotenv);
}

static Slice take_until(Dotenv *dotenv, const char *set) {
    Slice start = dotenv->rest;
    while (dotenv->rest.len && !is_at(dotenv, set))
        take_byte(dotenv);
    return slice_take(start, start.len - dotenv->rest.len);
}

static Slice take_name(Dotenv *dotenv) {
    Slice name = take_until(dotenv, "=: \t\r\n");
    skip_all(dotenv, " \t");
    return name;
}

// A name with a stray or invisible character would pass for an unrelated one.
static bool is_name(Slice rest) {
    while (rest.len) {
        TextCharacter c = text_first_character(rest, (char[TEXT_MAX_ESCAPE]){0});
        if (!ascii_is_one_of(rest.data[0], "_-.") && !uc_is_alnum(c.code) &&
            !uc_is_general_category(c.code, UC_CATEGORY_M))
            return false;
        rest = slice_skip(rest, c.size);
    }
    return true;
}

static Slice take_bare_value(Dotenv *dotenv) {
    Slice line = take_until(dotenv, "\r\n");
    for (size_t i = 1; i < line.len; i++) {
        if (line.data[i] == '#' && ascii_is_one_of(line.data[i - 1], " \t"))
            return slice_trim(slice_take(line, i));
    }
    return slice_trim(line);
}

// After a backslash. One that starts no escape stays, as in a Windows path.
static char take_escape(Dotenv *dotenv) {
    static const char escapes[] = "nrt\"\\$", meanings[] = "\n\r\t\"\\$";
    if (!is_at(dotenv, escapes))
        return '\\';
    return meanings[strchr(escapes, take_byte(dotenv)) - escapes];
}

static const char *take_quoted_value(Dotenv *dotenv, Arena *arena, Slice *value) {
    char quote = take_byte(dotenv);
    Buffer text = {0};
    while (dotenv->rest.len && dotenv->rest.data[0] != quote) {
        char c = take_byte(dotenv);
        if (c == '\\' && quote == '"')
            c = take_escape(dotenv);
        buffer_append_byte(&text, c);
    }
    *value = buffer_finish(&text, arena);
    if (dotenv->rest.len == 0)
        return "the quote that opens this value is never closed";
    take_byte(dotenv);
    skip_all(dotenv, " \t");
    if (dotenv->rest.len && !is_at(dotenv, "#\r\n"))
        return "there is more after the value's closing quote; inside double quotes, write \\\"";
    return NULL;
}

static const char *take_entry(Dotenv *dotenv, Arena *arena, DotenvEntry *entry) {
    entry->name = take_name(dotenv);
    if (slice_is(entry->name, "export") && !is_at(dotenv, "="))
        entry->name = take_name(dotenv);
    if (is_at(dotenv, ":"))
        return "write NAME=VALUE here, or give a YAML file a name that ends in .yaml";
    if (entry->name.len == 0 || !is_at(dotenv, "="))
        return "a line must be NAME=VALUE, a # comment or empty";
    if (!is_name(entry->name))
        return "a name is made of letters, digits, _, - and dots; look for an invisible character";
    take_byte(dotenv);
    Dotenv ahead = *dotenv;
    skip_all(&ahead, " \t");
    if (!is_at(&ahead, "\"'")) {
        entry->value = take_bare_value(dotenv);
        return NULL;
    }
    *dotenv = ahead;
    return take_quoted_value(dotenv, arena, &entry->value);
}

bool dotenv_next(Dotenv *dotenv, Arena *arena, DotenvEntry *entry) {
    for (skip_all(dotenv, " \t\r\n"); is_at(dotenv, "#"); skip_all(dotenv, " \t\r\n"))
        take_until(dotenv, "\r\n");
    if (dotenv->rest.len == 0)
        return false;
    *entry = (DotenvEntry){.line = dotenv->lines_read + 1};
    entry->fault = take_entry(dotenv, arena, entry);
    take_until(dotenv, "\r\n");
    return true;
}
