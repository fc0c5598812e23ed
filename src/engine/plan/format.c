#include "plan/format.h"

#include "kinds/http/auth.h"

#define KEY(word, form, words) .name = (word), .shape = (form), .description = (words)
#define SECTION(name, ...)                                                                         \
    _Static_assert(COUNT_OF(name##_keys) <= SECTION_MAX_KEYS, "raise SECTION_MAX_KEYS");           \
    const Section format_##name = {                                                                \
        .keys = name##_keys, .key_count = COUNT_OF(name##_keys), __VA_ARGS__}

static const Key plan_keys[] = {
    [PLAN_NAME] = {KEY("name", SHAPE_TEXT, "The plan's name. By default, the file's stem.")},
    [PLAN_INCLUDE] = {KEY("include", SHAPE_NAMES,
                          "Plans whose tasks, env and defaults this one shares."),
                      .elsewhere = "import imports extends"},
    [PLAN_ENV] = {KEY("env", SHAPE_SECTION_MAP, "Values of any type, read as env.NAME."),
                  .section = &format_secret_ref, .elsewhere = "variables vars environment"},
    [PLAN_DEFAULTS] = {KEY("defaults", SHAPE_SECTION, "What every step starts from."),
                       .section = &format_defaults, .elsewhere = "config options"},
    [PLAN_OPENAPI] = {KEY("openapi", SHAPE_TEXT, "An OpenAPI document to check responses against."),
                      .elsewhere = "swagger contract spec"},
    [PLAN_TASKS] = {KEY("tasks", SHAPE_SECTION_LIST, "The tasks, which run as a dependency graph."),
                    .section = &format_task, .if_none = "the plan has no tasks",
                    .elsewhere = "tests requests scenarios jobs item"},
};
SECTION(plan, .title = "the top level", .ignored_prefix = "x-");

static const Key secret_file_keys[] = {
    [SECRET_FILE_PATH] = {KEY("file", SHAPE_TEXT, "Holds the secret, less its last newline."),
                          .required = true, .elsewhere = "path"},
};
SECTION(secret_file, .title = "secretRef");

static const Key secret_ref_keys[] = {
    [SECRET_REF_NAME] = {KEY("secretRef", SHAPE_TEXT_OR_SECTION,
                             "The variable that holds the secret, or its file."),
                         .required = true, .section = &format_secret_file},
};
SECTION(secret_ref, .title = "a secret of env");

static const Key defaults_keys[] = {
    [DEFAULTS_TIMEOUT] = {KEY("timeout", SHAPE_DURATION, "The timeout of a step that sets none.")},
    [DEFAULTS_HEADERS] = {KEY("headers", SHAPE_FIELDS,
                              "Headers for each request that does not set them.")},
    [DEFAULTS_AUTH] = {KEY("auth", SHAPE_SECTION_OR_NULL,
                           "For each request that sets neither auth nor Authorization."),
                       .section = &format_auth},
    [DEFAULTS_BASE_URL] = {KEY("baseUrl", SHAPE_TEMPLATE, "Goes before a url that starts with /."),
                           .elsewhere = "host url"},
    [DEFAULTS_ORIGINS] = {KEY("origins", SHAPE_TEMPLATES,
                              "Origins that get the default credentials, beside that of baseUrl."),
                          .elsewhere = "hosts allowedHosts"},
};
SECTION(defaults, .title = "defaults");

static const Key task_keys[] = {
    [TASK_NAME] = {KEY("name", SHAPE_TEXT, "Letters, digits, - and _. Unique in its plan."),
                   .required = true, .elsewhere = "id"},
    [TASK_STEPS] = {KEY("steps", SHAPE_SECTION_LIST, "Run in order, until one fails."),
                    .required = true, .section = &format_step, .if_none = "the task has no steps",
                    .elsewhere = "requests"},
    [TASK_NEEDS] = {KEY("needs", SHAPE_NAMES, "Tasks that must pass first."),
                    .elsewhere = "dependsOn depends_on depends after requires"},
    [TASK_HOLDS] = {KEY("holds", SHAPE_NAMES, "Resources that no other task may hold meanwhile."),
                    .elsewhere = "lock locks mutex"},
    [TASK_COOKIES] = {KEY("cookies", SHAPE_BOOLEAN_OR_SECTION,
                          "Gives the task a cookie jar of its own."),
                      .section = &format_cookies},
    [TASK_TAGS] = {KEY("tags", SHAPE_NAMES, "Names for --tag and --skip-tag."),
                   .elsewhere = "labels"},
    [TASK_WHEN] = {KEY("when", SHAPE_EXPRESSION,
                       "Where it is false, the task and its dependants are skipped."),
                   .elsewhere = "if condition"},
    [TASK_ALWAYS] = {KEY("always", SHAPE_BOOLEAN,
                         "Makes a clean-up task, which runs however its upstream tasks ended."),
                     .elsewhere = "cleanup teardown finally"},
    [TASK_EACH] = {KEY("each", SHAPE_LIST_OR_SECTION,
                       "Rows, or their file. The task runs once for each, read as row."),
                   .section = &format_each,
                   .elsewhere = "foreach forEach for_each matrix rows examples cases"},
};
SECTION(task, .title = "a task");

static const Key each_keys[] = {
    [EACH_FILE] = {KEY("file", SHAPE_TEXT, "A CSV, JSON or YAML file, as seen from the plan."),
                   .required = true, .elsewhere = "path csv"},
};
SECTION(each, .title = "each");

static const Key cookies_keys[] = {
    [COOKIES_FROM] = {KEY("from", SHAPE_TEXT,
                          "The task whose final jar this one starts as a copy of."),
                      .required = true},
};
SECTION(cookies, .title = "cookies");

static const Key step_keys[] = {
    [STEP_NAME] = {KEY("name", SHAPE_TEXT, "Shown after the step's number.")},
    [STEP_HTTP] = {KEY("http", SHAPE_SECTION, "Sends a request."), .section = &format_http,
                   .elsewhere = "request"},
    [STEP_WAIT_FOR] = {KEY("waitFor", SHAPE_SECTION, "Sends a request until conditions hold."),
                       .section = &format_wait, .elsewhere = "poll wait"},
    [STEP_TIMEOUT] = {KEY("timeout", SHAPE_DURATION, "Covers retries and redirects.")},
    [STEP_ASSERT] = {KEY("assert", SHAPE_ASSERTIONS, "Expressions that must hold of the response."),
                     .elsewhere = "assertions expect check checks test tests"},
    [STEP_RESULTS] = {KEY("results", SHAPE_SECTION_MAP,
                          "Values to keep for later steps and tasks."),
                      .section = &format_result, .in_place = SHAPE_EXPRESSION,
                      .elsewhere = "capture captures extract save vars outputs"},
    [STEP_RETRY] = {KEY("retry", SHAPE_SECTION, "Sends again after no connection or a 5xx."),
                    .section = &format_retry, .elsewhere = "retries"},
    [STEP_REPEAT] = {KEY("repeat", SHAPE_SECTION, "Sends the request several times."),
                     .section = &format_repeat, .elsewhere = "iterations loop"},
    [STEP_OPENAPI] = {KEY("openapi", SHAPE_BOOLEAN, "False keeps the step out of the contract.")},
    [STEP_TODO] = {KEY("todo", SHAPE_NOTES,
                       "What is left to write. The step fails until this is removed.")},
};
SECTION(step, .title = "a step");

static const char *const redirect_modes[] = {"get", NULL};
static const Key http_keys[] = {
    [HTTP_METHOD] = {KEY("method", SHAPE_TEXT, "In upper case. By default, GET.")},
    [HTTP_URL] = {KEY("url", SHAPE_TEMPLATE,
                      "An http or https URL, or a path under defaults.baseUrl."),
                  .required = true, .elsewhere = "uri path endpoint"},
    [HTTP_HEADERS] = {KEY("headers", SHAPE_FIELDS, "Request headers. null removes a default.")},
    [HTTP_QUERY] = {KEY("query", SHAPE_FIELDS, "Pairs to add to the URL's query."),
                    .elsewhere = "params queryParams qs"},
    [HTTP_FORM] = {KEY("form", SHAPE_FIELDS, "A URL-encoded body."), .elsewhere = "urlencoded"},
    [HTTP_JSON] = {KEY("json", SHAPE_ANY, "A JSON body.")},
    [HTTP_BODY] = {KEY("body", SHAPE_TEMPLATE, "A body of text."), .elsewhere = "data raw payload"},
    [HTTP_BODY_FILE] = {KEY("bodyFile", SHAPE_TEXT, "A file to send as the body."),
                        .elsewhere = "file"},
    [HTTP_MULTIPART] = {KEY("multipart", SHAPE_SECTION, "A multipart/form-data body."),
                        .section = &format_multipart, .elsewhere = "formData"},
    [HTTP_AUTH] = {KEY("auth", SHAPE_SECTION_OR_NULL,
                       "Sets Authorization. null removes a default."),
                   .section = &format_auth, .elsewhere = "authorization authentication"},
    [HTTP_FOLLOW_REDIRECTS] =
        {KEY("followRedirects", SHAPE_BOOLEAN_OR_CHOICE,
             "Follows up to 10 redirects. With get, a 301 or 302 is followed with GET."),
         .choices = redirect_modes, .elsewhere = "location redirects follow"},
};
SECTION(http, .title = "http");

static const Key auth_keys[] = {
    [SCHEME_BEARER] = {KEY("bearer", SHAPE_TEMPLATE, "A token, without the word Bearer."),
                       .elsewhere = "token"},
    [SCHEME_BASIC] = {KEY("basic", SHAPE_SECTION, "A user and a password."),
                      .section = &format_basic},
    [SCHEME_AWS_SIGV4] = {KEY("awsSigV4", SHAPE_SECTION, "Signs with AWS Signature Version 4."),
                          .section = &format_aws_sigv4, .elsewhere = "aws awsv4 sigv4"},
};
SECTION(auth, .title = "auth");

static const Key basic_keys[] = {
    [AUTH_USER] = {KEY("user", SHAPE_TEMPLATE, "The user's name, with no colon."), .required = true,
                   .elsewhere = "username"},
    [AUTH_PASSWORD] = {KEY("password", SHAPE_TEMPLATE, "The password, which may be \"\"."),
                       .required = true, .elsewhere = "pass"},
};
SECTION(basic, .title = "auth.basic");

static const Key aws_sigv4_keys[] = {
    [AUTH_ACCESS_KEY] = {KEY("accessKey", SHAPE_TEMPLATE, "The access key's id."), .required = true,
                         .elsewhere = "accessKeyId"},
    [AUTH_SECRET_KEY] = {KEY("secretKey", SHAPE_TEMPLATE, "The secret access key."),
                         .required = true, .elsewhere = "secretAccessKey"},
    [AUTH_SESSION_TOKEN] = {KEY("sessionToken", SHAPE_TEMPLATE,
                                "The token of temporary credentials.")},
    [AUTH_REGION] = {KEY("region", SHAPE_TEMPLATE, "Such as eu-west-1."), .required = true},
    [AUTH_SERVICE] = {KEY("service", SHAPE_TEMPLATE, "Such as execute-api or s3."),
                      .required = true},
};
SECTION(aws_sigv4, .title = "auth.awsSigV4");

static const Key multipart_keys[] = {
    [MULTIPART_FIELDS] = {KEY("fields", SHAPE_FIELDS, "The parts that are text.")},
    [MULTIPART_FILES] = {KEY("files", SHAPE_SECTION_MAP, "The parts that are files."),
                         .section = &format_upload, .in_place = SHAPE_NAMES},
};
SECTION(multipart, .title = "multipart");

static const Key upload_keys[] = {
    [UPLOAD_PATH] = {KEY("path", SHAPE_TEXT, "The file, as seen from the plan."), .required = true,
                     .elsewhere = "src file"},
    [UPLOAD_FILENAME] = {KEY("filename", SHAPE_TEXT, "By default, the path's last part."),
                         .elsewhere = "name"},
    [UPLOAD_CONTENT_TYPE] = {KEY("contentType", SHAPE_TEXT,
                                 "By default, application/octet-stream."),
                             .elsewhere = "type"},
};
SECTION(upload, .title = "a file of multipart");

static const Key wait_keys[] = {
    [WAIT_HTTP] = {KEY("http", SHAPE_SECTION, "The request of each poll."), .required = true,
                   .section = &format_http, .elsewhere = "request"},
    [WAIT_UNTIL] = {KEY("until", SHAPE_ASSERTIONS, "Expressions that end the wait once all hold."),
                    .required = true},
    [WAIT_INTERVAL] = {KEY("interval", SHAPE_DURATION,
                           "The pause between polls. By default, 250ms."),
                       .elsewhere = "every delay"},
};
SECTION(wait, .title = "waitFor");

static const Key result_keys[] = {
    [RESULT_SECRET] = {KEY("secret", SHAPE_EXPRESSION, "A value that every output hides."),
                       .required = true},
};
SECTION(result, .title = "a secret result");

static const char *const retry_causes[] = {
    [RETRY_ON_CONNECT] = "connect", [RETRY_ON_5XX] = "5xx", NULL};
static const Key retry_keys[] = {
    [RETRY_ON] = {KEY("on", SHAPE_CHOICES, "What to retry: connect, 5xx or both."),
                  .required = true, .choices = retry_causes},
    [RETRY_ATTEMPTS] = {KEY("attempts", SHAPE_COUNT,
                            "How often to send at most, counting the first."),
                        .required = true, .elsewhere = "count max times"},
    [RETRY_DELAY] = {KEY("delay", SHAPE_DURATION,
                         "The first pause, which doubles. By default, 100ms."),
                     .may_be_zero = true, .elsewhere = "interval backoff"},
};
SECTION(retry, .title = "retry");

static const char *const repeat_modes[] = {
    [REPEAT_MODE_SERIAL] = "serial", [REPEAT_MODE_PARALLEL] = "parallel", NULL};
static const Key repeat_keys[] = {
    [REPEAT_COUNT] = {KEY("count", SHAPE_COUNT, "How many requests to send."),
                      .elsewhere = "times iterations"},
    [REPEAT_OVER] = {KEY("over", SHAPE_EXPRESSION, "A list: one request for each repeat.item."),
                     .elsewhere = "each forEach items in"},
    [REPEAT_WHILE] = {KEY("while", SHAPE_EXPRESSION,
                          "Sends again for as long as this holds of the last response.")},
    [REPEAT_MAX] = {KEY("max", SHAPE_COUNT, "The most requests that while may send."),
                    .elsewhere = "limit"},
    [REPEAT_MODE] = {KEY("mode", SHAPE_CHOICE, "serial, the default, or parallel."),
                     .choices = repeat_modes},
};
SECTION(repeat, .title = "repeat");

const Section *const format_sections[] = {
    &format_plan,        &format_task,       &format_step,    &format_http,  &format_defaults,
    &format_wait,        &format_multipart,  &format_upload,  &format_retry, &format_repeat,
    &format_result,      &format_secret_ref, &format_auth,    &format_basic, &format_aws_sigv4,
    &format_secret_file, &format_each,       &format_cookies, NULL,
};

const Key *format_find_key(const Section *section, Slice name) {
    for (const Key *key = section->keys; key < section->keys + section->key_count; key++) {
        if (name.len && key->name[0] == name.data[0] && slice_is(name, key->name))
            return key;
    }
    return NULL;
}
