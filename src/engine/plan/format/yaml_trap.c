#include "plan/format/yaml_trap.h"

static const char unquoted_template[] =
    "YAML reads an unquoted {{ as the start of a map; put the whole value in quotes, as in "
    "\"{{ env.baseUrl }}/orders\"";
static const char leading_bang[] =
    "YAML reads a leading ! as a tag and drops it; write not in its place, or put the whole "
    "expression in quotes";

static const char no_break_space[] =
    "there is a no-break space (U+00A0) here, which YAML reads as text; replace it with a space";

static bool is_plain(const YamlNode *node) {
    return node->kind == NODE_SCALAR && !(node->flags & (NODE_QUOTED | NODE_BLOCK));
}

static bool starts_with_any(Slice text, const char *bytes) {
    return text.len && ascii_is_one_of(text.data[0], bytes);
}

static bool ends_with_any(Slice text, const char *bytes) {
    return text.len && starts_with_any(slice_skip(text, text.len - 1), bytes);
}

static Slice skip_any(Slice text, const char *bytes) {
    while (starts_with_any(text, bytes))
        text = slice_skip(text, 1);
    return text;
}

static Slice find_line(Slice text, uint32_t number) {
    Slice line = {0};
    for (uint32_t i = 0; i < number; i++)
        line = slice_split(&text, '\n');
    return line;
}

static size_t offset_of_column(Slice line, uint32_t column) {
    size_t offset = 0;
    for (uint32_t seen = 0; offset < line.len; offset++) {
        if ((line.data[offset] & 0xc0) != 0x80 && ++seen >= column)
            break;
    }
    return offset;
}

static bool starts_value_with(Slice line, char first) {
    for (size_t i = 1; i < line.len; i++) {
        if (line.data[i] == first && ends_with_any(slice_trim(slice_take(line, i)), "-:[,"))
            return true;
    }
    return false;
}

static const char *trap_in_line(Slice line, uint32_t column) {
    size_t offset = offset_of_column(line, column);
    Slice before = slice_trim(slice_take(line, offset)), after = slice_skip(line, offset);
    Slice indent = slice_take(line, line.len - skip_any(line, " \t-").len);
    if (slice_contains(indent, SLICE("\t")))
        return "YAML does not allow a tab in indentation; indent with spaces";
    if (slice_starts_with(line, SLICE("```")))
        return "this is the fence of a Markdown code block, not YAML; remove the line";
    if (before.len == 0)
        return NULL;
    if (slice_starts_with(after, SLICE("{{")) ||
        (slice_ends_with(before, SLICE("}}")) && slice_contains(before, SLICE("{{"))))
        return unquoted_template;
    if (starts_with_any(after, "\\"))
        return "inside double quotes YAML reads \\ as an escape; double it, or use single quotes";
    if (ends_with_any(before, "\"'") && !starts_with_any(after, ":"))
        return "this value starts with a quoted string, so YAML ends it at the closing quote; put "
               "the whole value in the other kind of quotes, as in '\"a\" in body.tags'";
    if (starts_value_with(slice_take(line, offset + 1), '!'))
        return leading_bang;
    if (starts_with_any(after, "[{"))
        return "inside a [...] list or {...} map, YAML ends unquoted text at a bracket or a comma; "
               "put the expression in quotes, or write one item per line";
    if (starts_with_any(after, ":"))
        return slice_contains(before, SLICE(": "))
                   ? "YAML reads unquoted text that holds \": \" as a map; put the whole value in "
                     "quotes"
                   : "this key continues the text of the line above; check the indentation of both";
    if (ends_with_any(before, "]}"))
        return "this value starts with a bracket, so YAML ends it at the closing one; put the "
               "whole value in quotes";
    if (starts_with_any(after, "@`%") || starts_value_with(before, '*'))
        return "unquoted text cannot start with *, @, % or ` in YAML; put the whole value in "
               "quotes";
    return NULL;
}

// As web pages and word processors put them in indentation, or after a dash or a colon.
static bool is_spaced_without_break(Slice line) {
    size_t at = slice_find(line, SLICE("\u00a0"));
    return at != SLICE_NOT_FOUND && (at == 0 || ends_with_any(slice_take(line, at), " -:"));
}

const char *yaml_trap_in_syntax(Slice text, Error *error) {
    if (error->column == 0)
        return NULL;
    for (uint32_t line = error->line; line > 0 && line + 1 >= error->line; line--) {
        if (is_spaced_without_break(find_line(text, line))) {
            error->line = line;
            error->column = 0;
            return no_break_space;
        }
    }
    return trap_in_line(find_line(text, error->line), error->column);
}

const char *yaml_trap_in_key(Slice key) {
    if (slice_contains(key, SLICE("\u00a0")))
        return no_break_space;
    return slice_contains(key, SLICE(":")) ? "YAML needs a space after a key's colon" : NULL;
}

static Slice what_follows(const YamlNode *node, Slice text) {
    return skip_any(slice_skip(text, node->end), " \t");
}

static bool is_unquoted_template(const YamlNode *node) {
    return node->kind == NODE_MAP && node->flags & NODE_FLOW && node->len &&
           node->pairs[0].key.kind == NODE_MAP;
}

static const char *trap_in_empty_value(const YamlNode *node, Slice text) {
    Slice after = what_follows(node, text);
    if (starts_with_any(after, "#") && !starts_with_any(slice_skip(after, 1), " \t\r\n#"))
        return "YAML reads a value that starts with # as a comment; put it in quotes";
    if (node->flags & NODE_IN_FLOW)
        return "has no value: inside a {...} map YAML ends unquoted text at a comma, and reads the "
               "rest as a key; put text that holds a comma in quotes";
    if (starts_with_any(slice_skip(text, node->start), "&"))
        return "YAML reads a value that starts with & as an anchor; put it in quotes";
    return NULL;
}

const char *yaml_trap_in_value(const YamlNode *node, Slice text) {
    if (node->flags & NODE_TAGGED)
        return "YAML reads a leading ! as a tag and drops it; put the whole value in quotes";
    if (is_unquoted_template(node))
        return unquoted_template;
    return is_plain(node) && node->len == 0 ? trap_in_empty_value(node, text) : NULL;
}

bool yaml_trap_continues(YamlSplit *split, const YamlNode *piece) {
    if (piece->kind == NODE_MAP && piece->len == 1) {
        yaml_trap_continues(split, &piece->pairs[0].key);
        return yaml_trap_continues(split, &piece->pairs[0].value);
    }
    for (size_t i = 0; is_plain(piece) && i < piece->len; i++) {
        char c = piece->text[i];
        if (split->quote == '"' && c == '\\')
            i++;
        else if (split->quote)
            split->quote = (char)(c == split->quote ? 0 : split->quote);
        else if (c == '"' || c == '\'')
            split->quote = c;
        else
            split->depth += (c == '(') - (c == ')');
    }
    return split->quote || split->depth > 0;
}

// A list item that is indented too far becomes part of the item above it.
static bool swallows_item(const YamlNode *node, Slice text) {
    Slice rest = slice_skip(slice_take(text, node->end), node->start);
    for (slice_split(&rest, '\n'); rest.data; slice_split(&rest, '\n')) {
        if (slice_starts_with(skip_any(rest, " "), SLICE("- ")))
            return true;
    }
    return false;
}

const char *yaml_trap_in_expression(const YamlNode *node, Slice text) {
    if (node->flags & NODE_TAGGED)
        return leading_bang;
    if (is_unquoted_template(node))
        return "an expression is written without {{ }}, which YAML reads as a map";
    if (node->kind == NODE_MAP)
        return "YAML reads unquoted text that holds \": \" as a map; an expression reads like "
               "status == 200, and goes in quotes as a whole if it holds \": \"";
    if (!is_plain(node))
        return NULL;
    Slice after = what_follows(node, text);
    YamlSplit split = {0};
    if (starts_with_any(after, "#,") && yaml_trap_continues(&split, node)) {
        if (starts_with_any(after, "#") && split.quote)
            return "YAML reads \" #\" as the start of a comment, which cuts this expression short "
                   "inside a string; put the whole expression in quotes";
        if (starts_with_any(after, ","))
            return "inside a [...] list or {...} map, YAML splits unquoted text at a comma; put "
                   "the expression in quotes, or write one item per line";
    }
    if (swallows_item(node, text))
        return "the next item is indented further, so YAML joins it to this one; align their "
               "dashes";
    return NULL;
}
