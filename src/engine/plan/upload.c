#include "plan/upload.h"

#include "base/encoding.h"
#include "base/file.h"
#include "plan/section.h"

typedef VECTOR(Upload) Uploads;

static Upload *read_file(const Site *site, Slice path) {
    Load *load = site->source->load;
    Buffer bytes = {0}, digest = {0};
    Error error = {0};
    if (!file_read(path, TRANSCRIPT_MAX_BODY, &bytes, &site->source->arena, &error)) {
        site_error(site, "cannot read \"%.*s\": %.*s", SLICE_ARG(path), SLICE_ARG(error.message));
        buffer_free(&bytes);
        return NULL;
    }
    encoding_write_sha256(&digest, buffer_slice(&bytes));
    Upload *upload = ARENA_NEW(&load->scratch, Upload);
    upload->sha256 = buffer_finish(&digest, load->arena);
    upload->location = arena_copy(load->arena, path);
    upload->bytes = blob_adopt(&bytes);
    blob_release_with(upload->bytes, load->arena);
    return upload;
}

static Upload find_or_read(const Site *site, Slice written) {
    Load *load = site->source->load;
    Slice path = file_join(&site->source->arena, site->source->directory, written);
    const TableSlot *known = table_find(&load->uploads, path);
    Upload *shared = known ? known->pointer : read_file(site, path);
    if (shared && !known)
        table_add(&load->uploads, arena_copy(&load->scratch, path))->pointer = shared;
    Upload upload = shared ? *shared : (Upload){0};
    upload.path = arena_copy(load->arena, written);
    return upload;
}

void upload_read_body_file(const Site *site, Slice path, BodyPlan *body) {
    Upload upload = find_or_read(site, path);
    body->uploads = ARENA_COPY_ARRAY(site->source->load->arena, &upload, 1);
    body->upload_count = 1;
}

static void read_part(const Site *site, Slice field, Uploads *uploads) {
    Arena *arena = site->source->load->arena;
    Entries entries = {0};
    Entry *path = &entries.at[UPLOAD_PATH];
    if (site->node->kind == NODE_MAP) {
        section_read(site, &format_upload, &entries);
    } else {
        path->site = *site;
        path->valid = site_literal(site, "a path", &path->text);
    }
    if (!path->valid)
        return;
    const Entry *filename = &entries.at[UPLOAD_FILENAME], *type = &entries.at[UPLOAD_CONTENT_TYPE];
    Upload upload = find_or_read(&path->site, path->text);
    upload.field = arena_copy(arena, field);
    upload.filename = filename->valid ? arena_copy(arena, filename->text) : file_name(upload.path);
    upload.content_type =
        type->valid ? arena_copy(arena, type->text) : SLICE("application/octet-stream");
    Error error = {0};
    if (type->valid &&
        !request_check_header(SLICE("Content-Type"), type->text, &site->source->arena, &error))
        site_error(&type->site, "%.*s", SLICE_ARG(error.message));
    VECTOR_PUSH(uploads, upload);
}

void upload_read_parts(const Site *map, BodyPlan *body) {
    Uploads uploads = {0};
    for (size_t i = 0; i < map->node->len; i++) {
        Slice field = {0};
        if (!site_key(map, &map->node->pairs[i], &field))
            continue;
        Site site = site_of_pair(map, &map->node->pairs[i]);
        for (size_t j = 0; j < site_count(&site); j++) {
            Site part = site_at(&site, j);
            read_part(&part, field, &uploads);
        }
    }
    body->uploads = ARENA_COPY_ARRAY(map->source->load->arena, uploads.items, uploads.count);
    body->upload_count = uploads.count;
    VECTOR_FREE(&uploads);
}
