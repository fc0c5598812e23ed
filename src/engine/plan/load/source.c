#include "plan/load/source.h"

#include "base/encoding.h"
#include "plan/format/yaml_trap.h"
#include "plan/load/fingerprint.h"
#include "plan/load/site.h"

Source *source_new(Load *load, Slice path, Slice location) {
    Source *source = MEMORY_NEW(Source);
    *source = (Source){.load = load,
                       .rank = load->source_count++,
                       .path = arena_copy(&load->problems->arena, path),
                       .location = arena_copy(load->arena, location)};
    source->directory = file_directory(source->location);
    return source;
}

void source_free(Source *source) {
    VECTOR_FREE(&source->document.faults);
    VECTOR_FREE(&source->broken_keys);
    table_free(&source->reported);
    table_free(&source->flows);
    arena_free(&source->arena);
    buffer_free(&source->bytes);
    free(source);
}

bool source_read(Source *source, Error *error) {
    Substitute substitute = source->load->options->substitute;
    if (!substitute.text.data || !slice_equal(substitute.location, source->location))
        return file_read(source->location, FILE_MAX_SIZE, &source->bytes, &source->arena, error);
    buffer_append(&source->bytes, substitute.text);
    return true;
}

static void report_syntax(Source *source, Error *error) {
    const char *trap =
        source->document.is_past_limit ? NULL : yaml_trap_in_syntax(source->text, error);
    Site site = {.source = source, .line = error->line};
    Slice words = trap ? slice_of(trap) : error->message;
    if (error->column)
        site_error(&site, "column %u: %.*s", error->column, SLICE_ARG(words));
    else
        site_error(&site, "%.*s", SLICE_ARG(words));
}

bool source_parse(Source *source, Slice packed_key) {
    Error error = {0};
    bool is_parsed = yaml_node_parse_packed(buffer_slice(&source->bytes), packed_key,
                                            &source->arena, &source->document, &error);
    source->text = source->document.source;
    if (!is_parsed) {
        source_report_faults(source);
        report_syntax(source, &error);
    }
    return is_parsed;
}

void source_report_faults(Source *source) {
    for (size_t i = 0; i < source->document.faults.count; i++) {
        const Error *fault = &source->document.faults.items[i];
        site_error(&(Site){.source = source, .line = fault->line}, "%.*s",
                   SLICE_ARG(fault->message));
    }
}

static Attachment *read_attachment(const Site *site, Slice path, size_t max_size) {
    Load *load = site->source->load;
    Buffer bytes = {0};
    Error error = {0};
    if (!file_read(path, max_size, &bytes, &site->source->arena, &error)) {
        site_error(site, "cannot read \"%.*s\": %.*s", SLICE_ARG(path), SLICE_ARG(error.message));
        buffer_free(&bytes);
        return NULL;
    }
    const Slice digest = encoding_sha256(buffer_slice(&bytes), load->arena);
    Attachment *file = ARENA_NEW(&load->scratch, Attachment);
    *file = (Attachment){arena_copy(load->arena, path), digest, blob_adopt(&bytes)};
    blob_release_with(file->bytes, load->arena);
    table_add(&load->attachments, file->location)->pointer = file;
    return file;
}

Attachment source_attach(const Site *site, Slice path, size_t max_size) {
    Slice location = file_join(&site->source->arena, site_file(site)->directory, path);
    const TableSlot *known = table_find(&site->source->load->attachments, location);
    const Attachment *file = known ? known->pointer : NULL;
    // Another step may have read it under a higher limit.
    if (!file || blob_bytes(file->bytes).len > max_size)
        file = read_attachment(site, location, max_size);
    if (!file)
        return (Attachment){0};
    fingerprint_note(site->source, path, file->sha256);
    return *file;
}
