#include "import/import_upload.h"

#include "import/import_body.h"
#include "import/import_env.h"
#include "import/import_path.h"
#include "kinds/http/request.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// NULL for none.
static const char *fault_of_file(ImportPlan *plan, Slice path) {
    if (!import_body_is_key(plan, path) || slice_contains(path, SLICE("\0")))
        return "has a path that is not written out";
    const char *name = arena_copy(&plan->arena, path).data;
    struct stat status;
    if (stat(name, &status) != 0 || !S_ISREG(status.st_mode) || access(name, R_OK) != 0)
        return "was not found";
    return status.st_size > TRANSCRIPT_MAX_BODY ? "is over the limit of 8 MiB" : NULL;
}

static const char *fault_of_upload(ImportPlan *plan, const ImportUpload *upload) {
    if (!import_body_is_key(plan, upload->field) || !import_body_is_key(plan, upload->filename) ||
        !import_body_is_key(plan, upload->content_type) ||
        !request_check_header(SLICE("Content-Type"), upload->content_type, &plan->arena,
                              &(Error){0}))
        return "has a name or a type that a plan cannot write";
    return fault_of_file(plan, upload->path);
}

void import_upload_require(ImportPlan *plan, ImportStep *step, Slice field) {
    Slice name = field.len && import_body_is_key(plan, field) ? field : SLICE("file");
    const ImportVariable *variable = import_env_missing(
        plan, name, "a file; put it under multipart.files, and delete the field that reads this");
    IMPORT_PUSH(plan, &step->body.fields, (Field){name, variable->text});
}

static void report_upload(ImportPlan *plan, ImportStep *step, const ImportUpload *upload,
                          const char *fault) {
    import_upload_require(plan, step, upload->field);
    import_plan_loss(plan, step,
                     "a file %s; add it under multipart.files:\n  %.*s: { path: "
                     "%.*s%s%.*s%s%.*s }",
                     fault, SLICE_ARG(upload->field), SLICE_ARG(upload->path),
                     upload->filename.len ? ", filename: " : "", SLICE_ARG(upload->filename),
                     upload->content_type.len ? ", contentType: " : "",
                     SLICE_ARG(upload->content_type));
}

typedef struct {
    ImportUpload upload;
    size_t position;
} Placed;

static int compare_placed(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    int order = slice_compare(a->upload.field, b->upload.field);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static void settle_uploads(ImportPlan *plan, ImportStep *step) {
    ImportBody *body = &step->body;
    Placed *kept = ARENA_ARRAY(&plan->arena, Placed, body->uploads.count);
    size_t count = 0;
    for (size_t i = 0; i < body->uploads.count; i++) {
        const char *fault = fault_of_upload(plan, &body->uploads.items[i]);
        if (fault)
            report_upload(plan, step, &body->uploads.items[i], fault);
        else
            kept[count++] = (Placed){body->uploads.items[i], i};
    }
    qsort(kept, count, sizeof *kept, compare_placed);
    for (size_t i = 0; i < count; i++) {
        body->uploads.items[i] = kept[i].upload;
        body->uploads.items[i].path = import_path_from_plan(plan, kept[i].upload.path);
    }
    body->uploads.count = count;
}

static void settle_fields(ImportPlan *plan, ImportStep *step) {
    ImportFields *fields = &step->body.fields;
    size_t kept = 0;
    for (size_t i = 0; i < fields->count; i++) {
        if (import_body_is_key(plan, fields->items[i].name))
            fields->items[kept++] = fields->items[i];
        else
            import_plan_loss(plan, step,
                             "the part \"%.*s\" is not sent: a plan cannot write its name",
                             SLICE_ARG(fields->items[i].name));
    }
    fields->count = kept;
}

void import_upload_settle(ImportPlan *plan, ImportStep *step) {
    ImportBody *body = &step->body;
    const char *fault = body->kind == IMPORT_BODY_FILE ? fault_of_file(plan, body->text) : NULL;
    if (fault) {
        import_body_require(
            plan, step,
            arena_format(&plan->arena,
                         "the body's file %s; or replace the step's body with bodyFile: %.*s",
                         fault, SLICE_ARG(body->text)));
    } else if (body->kind == IMPORT_BODY_FILE) {
        body->text = import_path_from_plan(plan, body->text);
    } else if (body->kind == IMPORT_BODY_MULTIPART) {
        settle_fields(plan, step);
        settle_uploads(plan, step);
    }
}
