#include "import/core/yaml_writer.h"

#include "base/text.h"
#include "value/json.h"
#include "value/yaml_node.h"

// Text as a YAML string that reads back the same, in the plainest style that can hold it. No
// character of the result acts on a terminal.

typedef enum {
    HAS_NEWLINE = 1 << 0,
    HAS_TAB = 1 << 1,
    HAS_UNPRINTABLE = 1 << 2,
    HAS_DOUBLE_QUOTE = 1 << 3, // or a backslash
    HAS_INDICATOR = 1 << 4,    // something that ends a plain scalar, or a template
} Trait;

typedef struct {
    uint32_t code;
    size_t size;
    bool is_printable;
} Character;

static Character first_character(Slice text) {
    TextCharacter c = text_first_character(text, (char[TEXT_MAX_ESCAPE]){0});
    bool is_special = c.code == 0x2028 || c.code == 0x2029 || c.code == 0xfeff || c.code == 0xa0 ||
                      c.code == 0xfffe || c.code == 0xffff;
    return (Character){c.code, c.size, !c.escape_len && !is_special};
}

static unsigned traits_of(Slice text) {
    static const bool is_notable[128] = {['"'] = 1, ['\\'] = 1, [':'] = 1, ['#'] = 1, ['{'] = 1};
    unsigned traits = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c >= ' ' && c <= '~' && !is_notable[c])
            continue;
        if (c == '"' || c == '\\') {
            traits |= HAS_DOUBLE_QUOTE;
        } else if (c == '\n' || c == '\t') {
            traits |= c == '\n' ? HAS_NEWLINE : HAS_TAB;
        } else if (c == ':') {
            traits |= i + 1 == text.len || text.data[i + 1] == ' ' ? HAS_INDICATOR : 0;
        } else if (c == '#' || c == '{') {
            traits |= i == 0 || text.data[i - 1] == (c == '#' ? ' ' : '{') ? HAS_INDICATOR : 0;
        } else {
            Character character = first_character(slice_skip(text, i));
            traits |= character.is_printable ? 0 : HAS_UNPRINTABLE;
            i += character.size - 1;
        }
    }
    return traits;
}

// Editors and other tools may still read YAML 1.1, where these are no strings.
static bool is_special_elsewhere(Slice text) {
    const Slice words[] = {SLICE("yes"), SLICE("no"), SLICE("on"), SLICE("off")};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text.len == words[i].len && slice_equal_caseless(text, words[i]))
            return true;
    }
    size_t len = 0;
    while (len < text.len && strchr("0123456789_:-.+TZ ", text.data[len]))
        len++;
    return len == text.len;
}

static bool may_be_plain(Slice text, unsigned traits) {
    if (!text.len || (traits & ~(unsigned)HAS_DOUBLE_QUOTE) || text.data[text.len - 1] == ' ')
        return false;
    unsigned char first = (unsigned char)text.data[0];
    YamlNode node = {.kind = NODE_SCALAR, .len = (uint32_t)text.len, .text = text.data};
    return (ascii_is_alnum(text.data[0]) || first > '~' || strchr("/_$(.", first)) &&
           yaml_node_type(&node) == VALUE_STRING && !is_special_elsewhere(text);
}

static void write_escape(Buffer *out, uint32_t code) {
    const char *letter = code == '\n' ? "n" : code == '\r' ? "r" : code == '\t' ? "t" : NULL;
    if (letter)
        buffer_format(out, "\\%s", letter);
    else
        buffer_format(out, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
}

static void write_escaped(Buffer *out, Slice text) {
    while (text.len) {
        Character c = first_character(text);
        if (c.code == '"' || c.code == '\\')
            buffer_append_byte(out, '\\');
        if (c.is_printable)
            buffer_append(out, slice_take(text, c.size));
        else
            write_escape(out, c.code);
        text = slice_skip(text, c.size);
    }
}

static void write_single_quoted(Buffer *out, Slice text) {
    buffer_append_byte(out, '\'');
    while (text.data) {
        buffer_append(out, slice_split(&text, '\''));
        buffer_append_text(out, text.data ? "''" : "'");
    }
}

static void write_line(Buffer *out, Slice text, unsigned traits) {
    bool needs_escapes = traits & (HAS_NEWLINE | HAS_TAB | HAS_UNPRINTABLE);
    if (may_be_plain(text, traits)) {
        buffer_append(out, text);
    } else if (!needs_escapes && traits & HAS_DOUBLE_QUOTE) {
        write_single_quoted(out, text);
    } else {
        buffer_append_byte(out, '"');
        (needs_escapes ? write_escaped : buffer_append)(out, text);
        buffer_append_byte(out, '"');
    }
}

void yaml_scalar_write(Buffer *out, Slice text) {
    write_line(out, text, traits_of(text));
}

// A block would lose the blank lines at its end, and an editor the spaces at the end of a line.
static bool may_be_block(Slice text, unsigned traits) {
    return traits & HAS_NEWLINE && !(traits & HAS_UNPRINTABLE) && slice_trim(text).len &&
           !slice_ends_with(text, SLICE("\n\n")) && !slice_ends_with(text, SLICE(" ")) &&
           !slice_contains(text, SLICE(" \n"));
}

static void write_block(Buffer *out, Slice text, size_t indent) {
    buffer_append_text(out, ascii_is_space(text.data[0]) ? "|2" : "|");
    buffer_append_text(out, slice_ends_with(text, SLICE("\n")) ? "\n" : "-\n");
    while (text.len) {
        Slice line = slice_split(&text, '\n');
        buffer_append_repeated(out, ' ', line.len ? indent : 0);
        buffer_append(out, line);
        buffer_append_byte(out, '\n');
    }
}

// The same after a key or a dash, and with the line's end. Lines of text go in a block at `indent`,
// which is two more than that of the key or dash.
static void yaml_scalar_write_value(Buffer *out, Slice text, size_t indent) {
    unsigned traits = traits_of(text);
    if (may_be_block(text, traits)) {
        write_block(out, text, indent);
        return;
    }
    write_line(out, text, traits);
    buffer_append_byte(out, '\n');
}

// One line of any bytes, for a comment.
static void yaml_scalar_write_comment(Buffer *out, Slice line) {
    while (line.len) {
        Character c = first_character(line);
        Slice bytes = slice_take(line, c.size);
        if (c.is_printable || c.code == '\t')
            buffer_append(out, bytes);
        else if (text_is_utf8(bytes))
            write_escape(out, c.code);
        else
            text_write_visible(out, bytes);
        line = slice_skip(line, c.size);
    }
}

// YAML looks no further than 1024 characters for a key's colon.
enum { INDENT = 2, LONGEST_SIMPLE_KEY = 1000 };

static void begin_line(YamlWriter *writer) {
    buffer_append_repeated(writer->out, ' ', writer->after_dash ? 1 : writer->indent);
    writer->after_dash = false;
}

static void begin_value(YamlWriter *writer) {
    buffer_append_byte(writer->out, ' ');
    writer->after_dash = false;
}

void yaml_writer_key(YamlWriter *writer, const char *key) {
    begin_line(writer);
    buffer_append_text(writer->out, key);
    buffer_append_byte(writer->out, ':');
}

void yaml_writer_any_key(YamlWriter *writer, Slice key) {
    Buffer *out = writer->out;
    begin_line(writer);
    size_t start = out->len;
    if (slice_is(key, "secretRef"))
        buffer_append_text(out, "\"secretRef\"");
    else
        yaml_scalar_write(out, key);
    if (out->len - start > LONGEST_SIMPLE_KEY) {
        out->len = start;
        buffer_append_text(out, "? ");
        yaml_scalar_write(out, key);
        buffer_append_byte(out, '\n');
        begin_line(writer);
    }
    buffer_append_byte(out, ':');
}

void yaml_writer_dash(YamlWriter *writer) {
    begin_line(writer);
    buffer_append_byte(writer->out, '-');
    writer->after_dash = true;
}

void yaml_writer_verbatim(YamlWriter *writer, Slice yaml) {
    begin_value(writer);
    buffer_append(writer->out, yaml);
    buffer_append_byte(writer->out, '\n');
}

void yaml_writer_string(YamlWriter *writer, Slice string) {
    begin_value(writer);
    yaml_scalar_write_value(writer->out, string, writer->indent + INDENT);
}

void yaml_writer_text(YamlWriter *writer, Slice text, TextPlace place) {
    buffer_clear(&writer->scratch);
    import_text_write(&writer->scratch, writer->plan, text, place);
    yaml_writer_string(writer, buffer_slice(&writer->scratch));
}

void yaml_writer_prose(YamlWriter *writer, Slice text) {
    Buffer lines = {0};
    buffer_clear(&writer->scratch);
    import_text_write(&writer->scratch, writer->plan, text, TEXT_IN_COMMENT);
    for (Slice rest = buffer_slice(&writer->scratch); rest.len;) {
        yaml_scalar_write_comment(&lines, slice_split(&rest, '\n'));
        buffer_append_text(&lines, rest.len ? "\n" : "");
    }
    yaml_writer_string(writer, buffer_slice(&lines));
    buffer_free(&lines);
}

void yaml_writer_open(YamlWriter *writer) {
    if (!writer->after_dash)
        buffer_append_byte(writer->out, '\n');
    writer->indent += INDENT;
}

void yaml_writer_close(YamlWriter *writer) {
    writer->indent -= INDENT;
}

static void write_children(YamlWriter *writer, Value value) {
    yaml_writer_open(writer);
    for (size_t i = 0; i < value.len; i++) {
        if (value.kind == VALUE_LIST)
            yaml_writer_dash(writer);
        else
            yaml_writer_any_key(writer, value.members[i].key);
        yaml_writer_value(writer, value_child(value, i));
    }
    yaml_writer_close(writer);
}

void yaml_writer_value(YamlWriter *writer, Value value) {
    if (value.kind == VALUE_STRING) {
        yaml_writer_text(writer, value_text(value), TEXT_IN_VALUE);
    } else if (value_child_count(value)) {
        write_children(writer, value);
    } else {
        buffer_clear(&writer->scratch);
        json_write(&writer->scratch, value);
        yaml_writer_verbatim(writer, buffer_slice(&writer->scratch));
    }
}

static void write_field(YamlWriter *writer, const Field *field, size_t count) {
    yaml_writer_any_key(writer, field->name);
    if (count == 1 && !field->value.data) {
        yaml_writer_verbatim(writer, SLICE("null"));
    } else if (count == 1) {
        yaml_writer_text(writer, field->value, TEXT_IN_VALUE);
    } else {
        yaml_writer_open(writer);
        for (size_t i = 0; i < count; i++) {
            yaml_writer_dash(writer);
            yaml_writer_text(writer, field[i].value, TEXT_IN_VALUE);
        }
        yaml_writer_close(writer);
    }
}

void yaml_writer_fields(YamlWriter *writer, const char *key, const ImportFields *fields,
                        FieldOrder order) {
    if (!fields->count)
        return;
    bool (*equal)(Slice, Slice) = order == FIELDS_BY_BYTES ? slice_equal : slice_equal_caseless;
    _Alignas(ARENA_ALIGNMENT) char storage[4096];
    Arena arena = arena_over(storage, sizeof storage);
    Fields sorted = fields_sorted((Fields){fields->items, fields->count}, order, &arena);
    yaml_writer_key(writer, key);
    yaml_writer_open(writer);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        while (++end < sorted.count && equal(sorted.items[end].name, sorted.items[first].name))
            continue;
        write_field(writer, &sorted.items[first], end - first);
    }
    yaml_writer_close(writer);
    arena_free(&arena);
}

static void write_note(YamlWriter *writer, ImportNote note) {
    buffer_clear(&writer->scratch);
    buffer_append_text(&writer->scratch, note.kind == NOTE_TODO ? "TODO: " : "");
    import_text_write(&writer->scratch, writer->plan, note.text, TEXT_IN_COMMENT);
    for (Slice rest = slice_trim(buffer_slice(&writer->scratch)); rest.len;) {
        Slice line = slice_split(&rest, '\n');
        Slice trimmed = slice_trim(line);
        begin_line(writer);
        buffer_append_text(writer->out, trimmed.len ? "# " : "#");
        if (trimmed.len)
            yaml_scalar_write_comment(
                writer->out, slice_take(line, (size_t)(trimmed.data - line.data) + trimmed.len));
        buffer_append_byte(writer->out, '\n');
    }
    writer->todo_count += note.kind == NOTE_TODO;
}

void yaml_writer_notes(YamlWriter *writer, const ImportNotes *notes) {
    for (size_t i = 0; i < notes->count; i++)
        if (notes->items[i].kind != NOTE_LOSS)
            write_note(writer, notes->items[i]);
}
