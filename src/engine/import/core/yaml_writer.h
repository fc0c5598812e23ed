// Block YAML, line by line, of an imported plan's texts, values and comments.
#pragma once

#include "base/buffer.h"
#include "import/core/import_text.h"

// On one line. The text is valid UTF-8.
void yaml_scalar_write(Buffer *out, Slice text);

typedef struct {
    ImportPlan *plan;
    Buffer *out;
    size_t indent;
    bool after_dash; // the line is begun
    size_t todo_count;
    Buffer scratch;
} YamlWriter;

// Each begins an entry, which one of the calls below completes.
void yaml_writer_key(YamlWriter *writer, const char *key);
void yaml_writer_any_key(YamlWriter *writer, Slice key);
void yaml_writer_dash(YamlWriter *writer);

void yaml_writer_verbatim(YamlWriter *writer, Slice yaml);
void yaml_writer_string(YamlWriter *writer, Slice string);
void yaml_writer_text(YamlWriter *writer, Slice text, TextPlace place);
// Words for a reader, in which a byte that is not UTF-8 is replaced.
void yaml_writer_prose(YamlWriter *writer, Slice text);
void yaml_writer_value(YamlWriter *writer, Value value);
// A map or a list, whose entries stand between the two.
void yaml_writer_open(YamlWriter *writer);
void yaml_writer_close(YamlWriter *writer);

// A whole entry, or nothing where there are no fields. The values of a repeated name are a list.
void yaml_writer_fields(YamlWriter *writer, const char *key, const ImportFields *fields,
                        FieldOrder order);
void yaml_writer_notes(YamlWriter *writer, const ImportNotes *notes);
