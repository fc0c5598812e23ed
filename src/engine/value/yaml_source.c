#include "value/yaml_source.h"

#include "base/memory.h"
#include "base/saved_text.h"
#include "value/json.h"
#include "value/json_string.h"

static bool is_ascii(Slice text) {
    uint64_t bits = 0, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text.len; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        bits |= word;
    }
    for (; at < text.len; at++)
        bits |= (unsigned char)text.data[at];
    return !(bits & 0x8080808080808080);
}

// JSON escapes a character above U+FFFF as a surrogate pair, which libyaml refuses. In a document
// that is JSON each pair becomes YAML's own escape. That is shorter, so no line moves.
static Slice respell_surrogates(Slice text, Arena *arena) {
    Arena scratch = {0};
    Error ignored;
    bool needed = (slice_contains(text, SLICE("\\ud")) || slice_contains(text, SLICE("\\uD"))) &&
                  json_parse(text, &scratch, NULL, &ignored);
    arena_free(&scratch);
    if (!needed)
        return text;
    Buffer out = {0};
    while (text.len) {
        uint32_t character = 0;
        size_t len = text.data[0] == '\\' ? json_string_read_escape(text, &character) : 1;
        if (character > 0xffff)
            buffer_format(&out, "\\U%08x", character);
        else
            buffer_append(&out, slice_take(text, len));
        text = slice_skip(text, len);
    }
    return buffer_finish(&out, arena);
}

bool yaml_source_open(YamlSource *source, Slice bytes, Arena *arena, Error *error) {
    *source = (YamlSource){.text = SLICE("")};
    if (!saved_text_decode(bytes, arena, &bytes, error)) {
        error_locate(error, source->text);
        return false;
    }
    source->text = respell_surrogates(bytes, arena);
    source->ascii = is_ascii(source->text);
    return true;
}

static bool is_inside_character(const YamlSource *source) {
    return source->byte < source->text.len && (source->text.data[source->byte] & 0xc0) == 0x80;
}

uint32_t yaml_source_offset(YamlSource *source, yaml_mark_t mark) {
    if (source->ascii)
        return (uint32_t)mark.index;
    for (; source->character < mark.index && source->byte < source->text.len; source->character++) {
        do
            source->byte++;
        while (is_inside_character(source));
    }
    for (; source->character > mark.index; source->character--) {
        do
            source->byte--;
        while (source->byte > 0 && is_inside_character(source));
    }
    return (uint32_t)source->byte;
}

static bool stopped_at_tab(const yaml_parser_t *parser, Slice rest) {
    return parser->error == YAML_SCANNER_ERROR &&
           (slice_starts_with(rest, SLICE("\t")) || strstr(parser->problem, "tab character"));
}

void yaml_source_describe(YamlSource *source, const yaml_parser_t *parser, Arena *arena,
                          Error *error) {
    if (parser->error == YAML_MEMORY_ERROR)
        memory_exhausted();
    bool unreadable = parser->error == YAML_READER_ERROR;
    size_t offset =
        unreadable ? parser->problem_offset : yaml_source_offset(source, parser->problem_mark);
    if (stopped_at_tab(parser, slice_skip(source->text, offset)))
        error_set(error, arena, "YAML does not allow a tab here; indent with spaces");
    else if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        error_set(error, arena, "not valid YAML: %s %s that starts on line %zu", parser->problem,
                  parser->context, parser->context_mark.line + 1);
    else
        error_set(error, arena, "not valid YAML: %s", parser->problem);
    error_locate(error, slice_take(source->text, offset));
    if (!unreadable) {
        error->line = (uint32_t)parser->problem_mark.line + 1;
        error->column = (uint32_t)parser->problem_mark.column + 1;
    }
}
