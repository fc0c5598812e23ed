#include "plan/row_file.h"

#include "base/file.h"
#include "base/text.h"
#include "plan/row_list.h"
#include "plan/source.h"

static void read_document(Source *source, RowSet *set) {
    if (!source_parse(source))
        return;
    source_report_faults(source);
    const YamlNode *root = &source->document.root;
    const Site site = {.source = source, .node = root, .line = root->line};
    if (yaml_node_type(root) == VALUE_NIL)
        row_list_check_count(&site, 0);
    else if (root->kind != NODE_LIST)
        site_error(&site, "the file must be a list, with an item for each row");
    else
        row_list_read(&site, NULL, set);
}

static bool check_text(Slice text, Arena *arena, Error *error) {
    size_t nul = slice_find(text, SLICE("\0"));
    if (nul == SLICE_NOT_FOUND && text_is_utf8(text))
        return true;
    error_set(error, arena,
              "the file holds a NUL or other bytes that are not text; save it as CSV in UTF-8");
    error_locate(error, slice_take(text, nul == SLICE_NOT_FOUND ? 0 : nul));
    return false;
}

static void read_csv(Source *source, const CsvOptions *options, RowSet *set) {
    Arena *arena = source->load->arena;
    CsvTable *table = ARENA_NEW(arena, CsvTable);
    Slice text = {0};
    Error error = {0};
    // Excel's plain "CSV" is in the Windows code page.
    if (!saved_text_decode_or(buffer_slice(&source->bytes), "Windows-1252", &source->arena, &text,
                              &error) ||
        !check_text(text, arena, &error) || !csv_table_read(text, options, arena, table, &error)) {
        site_error(&(Site){.source = source, .line = error.line}, "%.*s", SLICE_ARG(error.message));
        return;
    }
    uint32_t line = table->row_count ? table->lines[table->row_count - 1] : table->header_line;
    if (!row_list_check_count(&(Site){.source = source, .line = line ? line : 1}, table->row_count))
        return;
    set->table = table;
    set->lines = table->lines;
    set->count = table->row_count;
}

static bool is_document(Slice path) {
    return file_has_extension(path, ".json") || file_is_yaml(path);
}

void row_file_read(const Entry *file, const Slice *wanted, size_t wanted_count, RowSet *set) {
    Source *plan = file->site.source;
    set->path = file_join(plan->load->arena, file_directory(plan->path), file->text);
    Source *source =
        source_new(plan->load, set->path, file_join(&plan->arena, plan->directory, file->text));
    Error error = {0};
    if (!source_read(source, &error))
        site_error(&file->site, "cannot read \"%.*s\": %.*s", SLICE_ARG(set->path),
                   SLICE_ARG(error.message));
    else if (is_document(file->text))
        read_document(source, set);
    else
        read_csv(source, &(CsvOptions){wanted, wanted_count, PLAN_MAX_REPEAT}, set);
    source_free(source);
}
