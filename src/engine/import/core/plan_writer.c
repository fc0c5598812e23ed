#include "import/core/plan_writer.h"

#include "import/core/yaml_writer.h"

static void write_string(YamlWriter *writer, const char *key, Slice string) {
    if (!string.len)
        return;
    yaml_writer_key(writer, key);
    yaml_writer_text(writer, string, TEXT_IN_COMMENT);
}

static void write_text(YamlWriter *writer, const char *key, Slice text) {
    yaml_writer_key(writer, key);
    yaml_writer_text(writer, text, TEXT_IN_VALUE);
}

static void write_switch(YamlWriter *writer, const char *key, bool is_on) {
    if (!is_on)
        return;
    yaml_writer_key(writer, key);
    yaml_writer_verbatim(writer, SLICE("true"));
}

static void open_key(YamlWriter *writer, const char *key) {
    yaml_writer_key(writer, key);
    yaml_writer_open(writer);
}

static void write_scheme(YamlWriter *writer, const ImportAuth *auth) {
    bool is_basic = auth->kind == IMPORT_AUTH_BASIC;
    open_key(writer, auth->is_digest ? "digest" : is_basic ? "basic" : "awsSigV4");
    write_text(writer, is_basic ? "user" : "accessKey", auth->user);
    write_text(writer, is_basic ? "password" : "secretKey", auth->secret);
    if (!is_basic) {
        write_text(writer, "region", auth->region);
        write_text(writer, "service", auth->service);
        if (auth->token.len)
            write_text(writer, "sessionToken", auth->token);
    }
    yaml_writer_close(writer);
}

static void write_auth(YamlWriter *writer, const ImportAuth *auth) {
    if (auth->kind == IMPORT_AUTH_UNSET)
        return;
    yaml_writer_key(writer, "auth");
    if (auth->kind == IMPORT_AUTH_NONE) {
        yaml_writer_verbatim(writer, SLICE("null"));
        return;
    }
    yaml_writer_open(writer);
    if (auth->kind == IMPORT_AUTH_BEARER)
        write_text(writer, "bearer", auth->secret);
    else
        write_scheme(writer, auth);
    yaml_writer_close(writer);
}

static void write_upload(YamlWriter *writer, const ImportUpload *upload) {
    if (!upload->filename.len && !upload->content_type.len) {
        yaml_writer_string(writer, upload->path);
        return;
    }
    yaml_writer_open(writer);
    write_string(writer, "path", upload->path);
    write_string(writer, "filename", upload->filename);
    write_string(writer, "contentType", upload->content_type);
    yaml_writer_close(writer);
}

// Those of one field stand together.
static void write_uploads(YamlWriter *writer, const ImportUpload *uploads, size_t count) {
    open_key(writer, "files");
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (++end < count && slice_equal(uploads[end].field, uploads[first].field))
            continue;
        yaml_writer_any_key(writer, uploads[first].field);
        if (end - first == 1) {
            write_upload(writer, &uploads[first]);
            continue;
        }
        yaml_writer_open(writer);
        for (size_t i = first; i < end; i++) {
            yaml_writer_dash(writer);
            write_upload(writer, &uploads[i]);
        }
        yaml_writer_close(writer);
    }
    yaml_writer_close(writer);
}

static void write_multipart(YamlWriter *writer, const ImportBody *body) {
    if (!body->fields.count && !body->uploads.count)
        return;
    open_key(writer, "multipart");
    yaml_writer_fields(writer, "fields", &body->fields, FIELDS_BY_BYTES);
    if (body->uploads.count)
        write_uploads(writer, body->uploads.items, body->uploads.count);
    yaml_writer_close(writer);
}

static void write_body(YamlWriter *writer, const ImportBody *body) {
    switch (body->kind) {
    case IMPORT_BODY_NONE:
        break;
    case IMPORT_BODY_TEXT:
        write_text(writer, "body", body->text);
        break;
    case IMPORT_BODY_JSON:
        yaml_writer_key(writer, "json");
        yaml_writer_value(writer, body->json);
        break;
    case IMPORT_BODY_FORM:
        yaml_writer_fields(writer, "form", &body->fields, FIELDS_BY_BYTES);
        break;
    case IMPORT_BODY_FILE:
        write_string(writer, "bodyFile", body->text);
        break;
    case IMPORT_BODY_MULTIPART:
        write_multipart(writer, body);
    }
}

static void write_request(YamlWriter *writer, const ImportStep *step) {
    open_key(writer, "http");
    if (!slice_is(step->method, "GET") || step->body.kind != IMPORT_BODY_NONE)
        write_string(writer, "method", step->method);
    yaml_writer_key(writer, "url");
    yaml_writer_text(writer, step->url, TEXT_IN_URL);
    yaml_writer_fields(writer, "query", &step->query, FIELDS_BY_BYTES);
    yaml_writer_fields(writer, "headers", &step->headers, FIELDS_WITHOUT_CASE);
    write_auth(writer, &step->auth);
    if (step->redirects == REDIRECTS_WITH_GET)
        write_string(writer, "followRedirects", SLICE("get"));
    else
        write_switch(writer, "followRedirects", step->redirects == REDIRECTS_ON);
    for (size_t i = 0; i < value_child_count(step->extras); i++) {
        yaml_writer_any_key(writer, value_child_key(step->extras, i));
        yaml_writer_value(writer, value_child(step->extras, i));
    }
    write_body(writer, &step->body);
    yaml_writer_close(writer);
}

static void write_check(YamlWriter *writer, const ImportCheck *check) {
    if (check->name.len)
        yaml_writer_any_key(writer, check->name);
    else
        yaml_writer_dash(writer);
    if (!check->is_secret) {
        yaml_writer_string(writer, check->expression);
        return;
    }
    yaml_writer_open(writer);
    write_string(writer, "secret", check->expression);
    yaml_writer_close(writer);
}

static void write_checks(YamlWriter *writer, const char *key, const ImportChecks *checks) {
    bool has_any = false;
    for (size_t i = 0; i < checks->count; i++)
        has_any |= checks->items[i].expression.len > 0;
    if (has_any)
        open_key(writer, key);
    for (size_t i = 0; i < checks->count; i++) {
        if (checks->items[i].expression.len)
            write_check(writer, &checks->items[i]);
    }
    if (has_any)
        yaml_writer_close(writer);
}

static void write_losses(YamlWriter *writer, const ImportNotes *notes) {
    size_t count = 0;
    for (size_t i = 0; i < notes->count; i++) {
        if (notes->items[i].kind != NOTE_LOSS)
            continue;
        if (!count++)
            open_key(writer, "todo");
        yaml_writer_dash(writer);
        yaml_writer_prose(writer, notes->items[i].text);
    }
    if (count)
        yaml_writer_close(writer);
    writer->todo_count += count;
}

static void write_step(YamlWriter *writer, const ImportStep *step) {
    yaml_writer_notes(writer, &step->notes);
    yaml_writer_dash(writer);
    yaml_writer_open(writer);
    write_string(writer, "name", step->name);
    write_request(writer, step);
    if (step->timeout) {
        yaml_writer_key(writer, "timeout");
        buffer_clear(&writer->scratch);
        clock_write_exact(&writer->scratch, step->timeout);
        yaml_writer_verbatim(writer, buffer_slice(&writer->scratch));
    }
    write_checks(writer, "assert", &step->assertions);
    write_checks(writer, "results", &step->results);
    write_losses(writer, &step->notes);
    yaml_writer_close(writer);
}

static void write_names(YamlWriter *writer, const char *key, const ImportNames *names) {
    if (!names->count)
        return;
    yaml_writer_key(writer, key);
    for (size_t i = 0; i < names->count; i++) {
        buffer_append_text(writer->out, i ? ", " : " [");
        yaml_scalar_write(writer->out, names->items[i]);
    }
    buffer_append_text(writer->out, "]\n");
}

static void write_cookies(YamlWriter *writer, const ImportTask *task) {
    if (!task->cookies_from.len) {
        write_switch(writer, "cookies", task->has_cookies);
        return;
    }
    yaml_writer_key(writer, "cookies");
    buffer_append_text(writer->out, " { from: ");
    yaml_scalar_write(writer->out, task->cookies_from);
    buffer_append_text(writer->out, " }\n");
}

static void write_task(YamlWriter *writer, const ImportTask *task) {
    yaml_writer_notes(writer, &task->notes);
    yaml_writer_dash(writer);
    yaml_writer_open(writer);
    write_string(writer, "name", task->name);
    write_names(writer, "needs", &task->needs);
    write_names(writer, "tags", &task->tags);
    write_cookies(writer, task);
    open_key(writer, "steps");
    for (size_t i = 0; i < task->steps.count; i++)
        write_step(writer, task->steps.items[i]);
    yaml_writer_close(writer);
    yaml_writer_close(writer);
}

static void write_env(YamlWriter *writer, const ImportPlan *plan) {
    for (size_t i = 0; i < plan->env.count; i++) {
        const ImportVariable *variable = plan->env.items[i];
        yaml_writer_notes(writer, &variable->notes);
        yaml_writer_any_key(writer, variable->name);
        if (variable->secret_ref.len) {
            buffer_append_text(writer->out, " { secretRef: ");
            yaml_scalar_write(writer->out, variable->secret_ref);
            buffer_append_text(writer->out, " }\n");
        } else if (variable->missing.len) {
            yaml_writer_open(writer);
            yaml_writer_key(writer, "missingValue");
            yaml_writer_prose(writer, variable->missing);
            yaml_writer_close(writer);
            writer->todo_count++;
        } else {
            yaml_writer_value(writer, variable->value);
        }
    }
}

static void write_defaults(YamlWriter *writer, const ImportPlan *plan) {
    open_key(writer, "defaults");
    if (plan->base_url.len)
        write_text(writer, "baseUrl", plan->base_url);
    yaml_writer_fields(writer, "headers", &plan->headers, FIELDS_WITHOUT_CASE);
    write_auth(writer, &plan->auth);
    yaml_writer_close(writer);
}

static void write_secret_list(Buffer *out, const ImportPlan *plan) {
    const char *heading = "# Before a run, set these in the environment or in an --env-file:\n";
    for (size_t i = 0; i < plan->env.count; i++) {
        Slice name = plan->env.items[i]->secret_ref;
        if (!name.len)
            continue;
        buffer_format(out, "%s#   %.*s\n", heading, SLICE_ARG(name));
        heading = "";
    }
}

static void write_plan(YamlWriter *writer, const ImportPlan *plan) {
    write_string(writer, "name", plan->name);
    write_string(writer, "openapi", plan->openapi);
    if (plan->env.count) {
        open_key(writer, "env");
        write_env(writer, plan);
        yaml_writer_close(writer);
    }
    if (plan->base_url.len || plan->headers.count || plan->auth.kind != IMPORT_AUTH_UNSET)
        write_defaults(writer, plan);
    open_key(writer, "tasks");
    for (size_t i = 0; i < plan->tasks.count; i++) {
        buffer_append_text(writer->out, i ? "\n" : "");
        write_task(writer, plan->tasks.items[i]);
    }
}

size_t plan_writer_write(Buffer *out, ImportPlan *plan) {
    YamlWriter writer = {.plan = plan, .out = out};
    write_secret_list(out, plan);
    yaml_writer_notes(&writer, &plan->notes);
    (plan->is_env_file ? write_env : write_plan)(&writer, plan);
    buffer_free(&writer.scratch);
    return writer.todo_count;
}

void plan_writer_write_task(Buffer *out, ImportPlan *plan, const ImportTask *task) {
    YamlWriter writer = {.plan = plan, .out = out};
    write_task(&writer, task);
    buffer_free(&writer.scratch);
}
