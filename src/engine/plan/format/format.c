#include "plan/format/format.h"

#include "plan/load/plan_contract.h"
#include "plan/load/snapshots.h"
#include "plan/step_kind.h"

#include <assert.h>

static const FormatKey plan_keys[] = {
    [PLAN_NAME] = {KEY("name", SHAPE_TEXT, "The plan's name. By default, the file's stem.")},
    [PLAN_INCLUDE] = {KEY("include", SHAPE_NAMES,
                          "Plans whose tasks, flows, env and defaults this one shares."),
                      .elsewhere = "import imports extends"},
    [PLAN_ENV] = {KEY("env", SHAPE_SECTION_MAP, "Values of any type, read as env.NAME."),
                  .section = &format_secret_ref, .elsewhere = "variables vars environment"},
    [PLAN_DEFAULTS] = {KEY("defaults", SHAPE_SECTION, "What every step starts from."),
                       .section = &format_defaults, .elsewhere = "config options"},
    [PLAN_OPENAPI] = {KEY("openapi", SHAPE_TEXT_OR_SECTION,
                          "An OpenAPI document to check responses against."),
                      .section = &format_openapi, .elsewhere = "swagger contract spec"},
    [PLAN_FLOWS] = {KEY("flows", SHAPE_SECTION_MAP,
                        "Steps with parameters, which tasks call by name."),
                    .section = &format_flow, .in_place = SHAPE_SECTION,
                    .elsewhere = "macros functions procedures"},
    [PLAN_TASKS] = {KEY("tasks", SHAPE_SECTION_LIST, "The tasks, which run as a dependency graph."),
                    .section = &format_task, .if_none = "the plan has no tasks",
                    .elsewhere = "tests requests scenarios jobs item"},
};
SECTION(plan, .title = "the top level", .ignored_prefix = "x-");

static const FormatKey flow_keys[] = {
    [FLOW_PARAMS] = {KEY("params", SHAPE_SECTION_MAP,
                         "Each parameter's default, or null where the caller must give it."),
                     .section = &format_parameter, .elsewhere = "parameters args arguments inputs"},
    [FLOW_STEPS] = {KEY("steps", SHAPE_SECTION_LIST, "Run in order, as part of the calling task."),
                    .required = true, .section = &format_step, .if_none = "the flow has no steps"},
};
SECTION(flow, .title = "a flow");

static const FormatKey parameter_keys[] = {
    [PARAMETER_SECRET] = {KEY("secret", SHAPE_ANY,
                              "The default of a parameter that every output hides, or null."),
                          .required = true},
};
SECTION(parameter, .title = "a secret parameter");

static const FormatKey secret_file_keys[] = {
    [SECRET_FILE_PATH] = {KEY("file", SHAPE_TEXT, "Holds the secret, less its last newline."),
                          .required = true, .elsewhere = "path"},
};
SECTION(secret_file, .title = "secretRef");

static const FormatKey secret_ref_keys[] = {
    [SECRET_REF_NAME] = {KEY("secretRef", SHAPE_TEXT_OR_SECTION,
                             "The variable that holds the secret, or its file."),
                         .required = true, .section = &format_secret_file},
};
SECTION(secret_ref, .title = "a secret of env");

static FormatKey defaults_keys[SECTION_MAX_KEYS] = {
    [DEFAULTS_TIMEOUT] = {KEY("timeout", SHAPE_DURATION, "The timeout of a step that sets none.")},
    [DEFAULTS_MAX_BODY] = {KEY("maxBody", SHAPE_SIZE, "The maxBody of a step that sets none.")},
};
Section format_defaults = {"defaults", defaults_keys, .key_count = DEFAULTS_KINDS};

static const FormatKey task_keys[] = {
    [TASK_NAME] = {KEY("name", SHAPE_TEXT, "Letters, digits, - and _. Unique in its plan."),
                   .affects = AFFECTS_NOTHING, .required = true, .elsewhere = "id"},
    [TASK_STEPS] = {KEY("steps", SHAPE_SECTION_LIST, "Run in order, until one fails."),
                    .required = true, .section = &format_step, .if_none = "the task has no steps",
                    .elsewhere = "requests"},
    [TASK_NEEDS] = {KEY("needs", SHAPE_NAMES, "Tasks that must pass first."),
                    .affects = AFFECTS_NOTHING,
                    .elsewhere = "dependsOn depends_on depends after requires"},
    [TASK_HOLDS] = {KEY("holds", SHAPE_NAMES, "Resources that no other task may hold meanwhile."),
                    .elsewhere = "lock locks mutex"},
    [TASK_COOKIES] = {KEY("cookies", SHAPE_BOOLEAN_OR_SECTION,
                          "Gives the task a cookie jar of its own."),
                      .section = &format_cookies},
    [TASK_TAGS] = {KEY("tags", SHAPE_NAMES, "Names for --tag and --skip-tag."),
                   .affects = AFFECTS_NOTHING, .elsewhere = "labels"},
    [TASK_WHEN] = {KEY("when", SHAPE_EXPRESSION,
                       "Where it is false, the task and its dependants are skipped."),
                   .elsewhere = "if condition"},
    [TASK_ALWAYS] = {KEY("always", SHAPE_BOOLEAN,
                         "Makes a clean-up task, which runs however its upstream tasks ended."),
                     .elsewhere = "cleanup teardown finally"},
    [TASK_EACH] = {KEY("each", SHAPE_LIST_OR_SECTION,
                       "Rows, or their file. The task runs once for each, read as row."),
                   .affects = AFFECTS_NOTHING, .section = &format_each,
                   .elsewhere = "foreach forEach for_each matrix rows examples cases"},
};
SECTION(task, .title = "a task");

static const FormatKey each_keys[] = {
    [EACH_FILE] = {KEY("file", SHAPE_TEXT, "A CSV, JSON or YAML file, as seen from the plan."),
                   .required = true, .elsewhere = "path csv"},
};
SECTION(each, .title = "each");

static const FormatKey cookies_keys[] = {
    [COOKIES_FROM] = {KEY("from", SHAPE_TEXT,
                          "The task whose final jar this one starts as a copy of."),
                      .required = true},
};
SECTION(cookies, .title = "cookies");

static FormatKey step_keys[SECTION_MAX_KEYS] = {
    [STEP_NAME] = {KEY("name", SHAPE_TEXT, "Shown after the step's number."),
                   .affects = AFFECTS_NOTHING},
    [STEP_WAIT_FOR] = {KEY("waitFor", SHAPE_SECTION, "Sends a request until conditions hold."),
                       .section = &format_wait, .elsewhere = "poll wait"},
    [STEP_TIMEOUT] = {KEY("timeout", SHAPE_DURATION, "Covers retries and redirects.")},
    [STEP_ASSERT] = {KEY("assert", SHAPE_ASSERTIONS, "Expressions that must hold of the response."),
                     .affects = AFFECTS_CHECKS,
                     .elsewhere = "assertions expect check checks test tests"},
    [STEP_RESULTS] = {KEY("results", SHAPE_SECTION_MAP,
                          "Values to keep for later steps and tasks."),
                      .section = &format_result, .in_place = SHAPE_EXPRESSION,
                      .elsewhere = "capture captures extract save vars outputs"},
    [STEP_VALID_FOR] = {KEY("validFor", SHAPE_EXPRESSION,
                            "How long its results and cookies last. The task then runs again."),
                        .elsewhere = "expiresIn ttl lifetime"},
    [STEP_MAX_BODY] = {KEY("maxBody", SHAPE_SIZE,
                           "The limit on an upload and a response. By default, 8MiB."),
                       .elsewhere = "maxSize maxBodySize"},
    [STEP_OPEN] = {KEY("open", SHAPE_TEXT,
                       "Keeps the connection open under this name, for send and receive."),
                   .elsewhere = "stream channel"},
    [STEP_RETRY] = {KEY("retry", SHAPE_SECTION, "Sends again after no connection or a bad status."),
                    .section = &format_retry, .elsewhere = "retries"},
    [STEP_REPEAT] = {KEY("repeat", SHAPE_SECTION, "Sends the request several times."),
                     .section = &format_repeat, .elsewhere = "iterations loop"},
    [STEP_OPENAPI] = {KEY("openapi", SHAPE_BOOLEAN, "False keeps the step out of the contract."),
                      .affects = AFFECTS_CHECKS},
    [STEP_WHEN] = {KEY("when", SHAPE_EXPRESSION, "Where it is false, the step is skipped."),
                   .elsewhere = "if condition"},
    [STEP_UNDO] =
        {KEY("undo", SHAPE_SECTION_LIST,
             "Steps that remove what this one made, once the task and its dependants have ended."),
         .section = &format_step, .if_none = "the undo has no steps",
         .elsewhere = "cleanup teardown rollback defer"},
    [STEP_CALL] = {KEY("call", SHAPE_TEXT, "The flow to run. Its results are read as flow.NAME."),
                   .elsewhere = "flow use uses"},
    [STEP_WITH] = {KEY("with", SHAPE_SECTION_MAP, "Values for the parameters of the flow."),
                   .elsewhere = "args arguments"},
    [STEP_SNAPSHOT] = {KEY("snapshot", SHAPE_BOOLEAN_OR_SECTION,
                           "Compares the status and the body with a file under snapshots/."),
                       .section = &format_snapshot, .affects = AFFECTS_CHECKS,
                       .elsewhere = "golden"},
    [STEP_TODO] = {KEY("todo", SHAPE_NOTES,
                       "What is left to write. The step fails until this is removed."),
                   .affects = AFFECTS_CHECKS},
};
Section format_step = {"a step", step_keys, STEP_KINDS, .first_listed = STEP_NAME};

static FormatKey wait_keys[SECTION_MAX_KEYS] = {
    [WAIT_UNTIL] = {KEY("until", SHAPE_ASSERTIONS, "Expressions that end the wait once all hold."),
                    .required = true},
    [WAIT_FAIL_IF] = {KEY("failIf", SHAPE_ASSERTIONS,
                          "Expressions that fail the step as soon as one holds."),
                      .elsewhere = "abortIf failOn"},
    [WAIT_INTERVAL] = {KEY("interval", SHAPE_DURATION,
                           "The pause between polls. By default, 250ms."),
                       .elsewhere = "every delay"},
};
Section format_wait = {"waitFor", wait_keys, WAIT_KINDS, .first_listed = WAIT_KINDS};

static const FormatKey result_keys[] = {
    [RESULT_SECRET] = {KEY("secret", SHAPE_EXPRESSION, "A value that every output hides."),
                       .required = true},
};
SECTION(result, .title = "a secret result");

static const char *const retry_causes[] = {
    [RETRY_ON_CONNECT] = "connect", [RETRY_ON_5XX] = "5xx", NULL};
static const FormatKey retry_keys[] = {
    [RETRY_ON] = {KEY("on", SHAPE_CHOICES, "What to retry: connect, 5xx, or a status such as 429."),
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
static const FormatKey repeat_keys[] = {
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
    [REPEAT_FOR] = {KEY("for", SHAPE_DURATION, "How long to send, at a rate or a concurrency."),
                    .elsewhere = "duration during"},
    [REPEAT_RATE] = {KEY("rate", SHAPE_RATE,
                         "With for: how often a request leaves, as 200/s or 30/m."),
                     .elsewhere = "rps qps arrivalRate"},
    [REPEAT_CONCURRENCY] = {KEY("concurrency", SHAPE_COUNT,
                                "With for: how many requests to keep in flight."),
                            .elsewhere = "vus users connections threads"},
};
SECTION(repeat, .title = "repeat");

enum { MAX_SECTIONS = 64 };
const Section *format_sections[MAX_SECTIONS + 1] = {&format_plan, &format_task, &format_step};

// With those that its keys hold.
static void list_section(const Section *section) {
    size_t i = 0;
    while (format_sections[i] && format_sections[i] != section)
        i++;
    if (!section || format_sections[i])
        return;
    assert(i < MAX_SECTIONS);
    format_sections[i] = section;
    for (i = 0; i < section->key_count; i++)
        list_section(section->keys[i].section);
}

static void add_key(Section *section, FormatKey *keys, FormatKey key) {
    assert(section->key_count < SECTION_MAX_KEYS);
    keys[section->key_count++] = key;
}

__attribute__((constructor)) static void add_kinds(void) {
    for (const StepKind *const *it = step_kinds; *it; it++) {
        const StepKind *kind = *it;
        FormatKey polled = *kind->key;
        polled.description = kind->polling;
        add_key(&format_step, step_keys, *kind->key);
        if (kind->polling)
            add_key(&format_wait, wait_keys, polled);
        for (size_t i = 0; i < kind->default_count; i++)
            add_key(&format_defaults, defaults_keys, kind->defaults[i]);
        list_section(kind->key->section);
    }
    wait_keys[WAIT_KINDS].required = format_wait.key_count == WAIT_KINDS + 1;
    for (const Section *const *section = format_sections; *section; section++)
        for (size_t i = 0; i < (*section)->key_count; i++)
            list_section((*section)->keys[i].section);
}

const FormatKey *format_find_key(const Section *section, Slice name) {
    for (const FormatKey *key = section->keys; key < section->keys + section->key_count; key++) {
        if (name.len && key->name[0] == name.data[0] && slice_is(name, key->name))
            return key;
    }
    return NULL;
}
