#include "import/yaml_writer.h"

#include "import/yaml_scalar.h"
#include "value/json.h"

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
        yaml_writer_value(writer,
                          value.kind == VALUE_LIST ? value.items[i] : value.members[i].value);
    }
    yaml_writer_close(writer);
}

void yaml_writer_value(YamlWriter *writer, Value value) {
    if (value.kind == VALUE_STRING) {
        yaml_writer_text(writer, value_text(value), TEXT_IN_VALUE);
    } else if ((value.kind == VALUE_LIST || value.kind == VALUE_OBJECT) && value.len) {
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
