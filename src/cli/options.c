#include "cli/options.h"

#include "report/diagram.h"

Options options_default(void) {
    return (Options){
        .graph = DIAGRAM_NONE, .events_body_cap = SIZE_MAX, .jobs = 16, .timeout = 30 * SECOND};
}

void options_free(Options *options) {
    VECTOR_FREE(&options->operands);
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (flag->kind == FLAG_LIST)
            VECTOR_FREE((Arguments *)((char *)options + flag->offset));
}

#define SETS(flag_kind, member) .kind = (flag_kind), .offset = offsetof(Options, member)

const Flag flags[] = {
    {"env", "NAME=VALUE", "Override a value of the plan's env", FLAGS_LOAD, SETS(FLAG_LIST, env)},
    {"env-file", "FILE", "Override values from a dotenv or YAML file", FLAGS_LOAD,
     SETS(FLAG_LIST, env_files)},
    {"openapi", "FILE", "Check every response against this OpenAPI document", FLAGS_LOAD,
     SETS(FLAG_TEXT, openapi)},
    {"strict", NULL, "Make lint warnings errors", FLAGS_LOAD, SETS(FLAG_SWITCH, strict)},
    {"allow-exec", NULL, "Let exec steps run commands on this machine", FLAGS_LOAD,
     SETS(FLAG_SWITCH, allow_exec)},
    {"only", "GLOB", "Select the tasks of this name, with all they need", FLAGS_LOAD,
     SETS(FLAG_LIST, only)},
    {"tag", "TAG", "Select the tasks with this tag", FLAGS_LOAD, SETS(FLAG_LIST, tags)},
    {"skip-tag", "TAG", "Never run a task with this tag", FLAGS_LOAD,
     SETS(FLAG_LIST, skipped_tags)},
    {"failed", "LOG", "Select the tasks that did not pass in this log", FLAGS_LOAD,
     SETS(FLAG_LIST, failed_logs)},
    {"shard", "I/N", "Take part I of N balanced parts", FLAGS_LOAD, SETS(FLAG_TEXT, shard)},

    {"graph", "dot|mermaid", "Print the graph", FLAGS_CHECK, SETS(FLAG_CHOICE, graph)},

    {"plain", NULL, "Write text in place of the explorer", FLAGS_EXPLORER,
     SETS(FLAG_SWITCH, plain)},
    {"theme", "NAME", "The explorer's colours: a theme's name, or a path", FLAGS_EXPLORER,
     SETS(FLAG_TEXT, theme)},
    {"watch", NULL, "Run again what a save of a plan or its files changes", FLAGS_RUN,
     SETS(FLAG_SWITCH, watch)},
    {"break", "GLOB", "In the explorer, stop before each step of these tasks", FLAGS_RUN,
     SETS(FLAG_LIST, breakpoints)},
    {"jobs", "N", "Run at most N tasks and N requests at once (default 16)", FLAGS_RUN,
     SETS(FLAG_NUMBER, jobs), .min = 1, .max = 10000, .letter = 'j'},
    {"workers", "N", "Share the work among N threads (default: as needed)", FLAGS_RUN,
     SETS(FLAG_NUMBER, workers), .min = 1, .max = 256},
    {"timeout", "DURATION", "The timeout of a step that has none (default 30s)", FLAGS_RUN,
     SETS(FLAG_DURATION, timeout)},
    {"fail-fast", NULL, "Start no task after one has failed", FLAGS_RUN,
     SETS(FLAG_SWITCH, fail_fast)},
    {"update-snapshots", NULL, "Write the snapshots that are missing or differ", FLAGS_RUN,
     SETS(FLAG_SWITCH, update_snapshots)},
    {"run-id", "ID", "The value of run.id (default: random)", FLAGS_RUN, SETS(FLAG_TEXT, run_id)},
    {"resolve", "HOST:PORT:ADDRESS", "Connect to ADDRESS for this host and port", FLAGS_RUN,
     SETS(FLAG_LIST, resolve)},
    {"proxy", "URL", "Send every request through this proxy", FLAGS_RUN, SETS(FLAG_TEXT, proxy)},
    {"unix-socket", "PATH", "Connect to this socket in place of each URL's host", FLAGS_RUN,
     SETS(FLAG_TEXT, unix_socket)},
    {"http-version", "auto|1.1|2", "Speak only this version of HTTP (default auto)", FLAGS_RUN,
     SETS(FLAG_CHOICE, http_version)},
    {"ca-cert", "FILE", "Trust this CA as well as the system's", FLAGS_RUN,
     SETS(FLAG_TEXT, ca_cert)},
    {"client-cert", "FILE", "Present this certificate, in PEM or PKCS#12", FLAGS_RUN,
     SETS(FLAG_TEXT, client_cert)},
    {"client-key", "FILE", "Its key, unless the certificate's file holds it", FLAGS_RUN,
     SETS(FLAG_TEXT, client_key)},
    {"insecure-skip-verify", NULL, "Accept any server certificate", FLAGS_RUN,
     SETS(FLAG_SWITCH, insecure_skip_verify)},
    {"show-secrets", NULL, "Do not hide secrets on the terminal", FLAGS_RUN,
     SETS(FLAG_SWITCH, show_secrets)},

    {"verbose", NULL, "Show passing exchanges, values and results too", FLAGS_TEXT,
     SETS(FLAG_SWITCH, verbose)},
    {"quiet", NULL, "Show only failures and the summary", FLAGS_TEXT, SETS(FLAG_SWITCH, quiet)},
    {"color", "auto|always|never", "Colour the text output (default auto)", FLAGS_TEXT,
     SETS(FLAG_CHOICE, color)},

    {"events", "FILE", "Write the event log, for open and report", FLAGS_RUN,
     SETS(FLAG_TEXT, events)},
    {"events-body-cap", "BYTES", "Log this much of each body (default: 65536; all if failed)",
     FLAGS_RUN, SETS(FLAG_NUMBER, events_body_cap), .max = 128 << 20},
    {"html", "FILE", "Write a report that opens in a browser", FLAGS_REPORTS,
     SETS(FLAG_TEXT, html)},
    {"junit", "FILE", "Write a JUnit XML report", FLAGS_REPORTS, SETS(FLAG_TEXT, junit)},
    {"tap", "FILE", "Write a report in the Test Anything Protocol", FLAGS_REPORTS,
     SETS(FLAG_TEXT, tap)},
    {"har", "FILE", "Write every exchange as an HTTP Archive", FLAGS_REPORTS, SETS(FLAG_TEXT, har)},
    {"json", "FILE", "Write the results as JSON (- is standard output)", FLAGS_REPORTS,
     SETS(FLAG_TEXT, json)},

    {"help", NULL, "Show this help", FLAGS_EVERY_COMMAND, SETS(FLAG_SWITCH, help), .letter = 'h'},
};

const size_t flag_count = COUNT_OF(flags);

typedef struct {
    char *const *arguments; // those not yet read
    FlagGroups groups;
    Options *options;
    Arena *arena;
    Error *error;
} Parser;

static bool find_choice(const Flag *flag, const char *word, size_t *place) {
    Slice rest = slice_of(flag->value);
    for (*place = 0; rest.data; ++*place)
        if (slice_is(slice_split(&rest, '|'), word))
            return true;
    return false;
}

static bool set_value(const Parser *parser, const Flag *flag, const char *value) {
    void *member = (char *)parser->options + flag->offset;
    uint64_t number = 0;
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)member = true;
        return true;
    case FLAG_TEXT:
        if (*(const char **)member)
            return error_set(parser->error, parser->arena, "--%s is given twice", flag->name);
        *(const char **)member = value;
        return true;
    case FLAG_LIST:
        VECTOR_PUSH((Arguments *)member, value);
        return true;
    case FLAG_NUMBER:
        if (!slice_to_unsigned(slice_of(value), flag->max, &number) || number < flag->min)
            return error_set(parser->error, parser->arena,
                             "--%s takes a whole number from %zu to %zu, not \"%s\"", flag->name,
                             flag->min, flag->max, value);
        *(size_t *)member = number;
        return true;
    case FLAG_CHOICE:
        return find_choice(flag, value, member) ||
               error_set(parser->error, parser->arena, "--%s takes %s, not \"%s\"", flag->name,
                         flag->value, value);
    case FLAG_DURATION:
        return (clock_parse_duration(slice_of(value), member) && *(Nanos *)member > 0) ||
               error_set(parser->error, parser->arena,
                         "--%s takes a duration above zero, such as 500ms or 10s, not \"%s\"",
                         flag->name, value);
    }
    return false;
}

// `attached` is what followed = or the letter, or NULL.
static bool take_flag(Parser *parser, const Flag *flag, const char *attached) {
    if (!flag_is_in(flag, parser->groups))
        return error_set(parser->error, parser->arena, "this command does not take --%s",
                         flag->name);
    if (flag->kind == FLAG_SWITCH)
        return attached ? error_set(parser->error, parser->arena, "--%s takes no value", flag->name)
                        : set_value(parser, flag, "");
    const char *value = attached;
    if (!value && *parser->arguments && strncmp(*parser->arguments, "--", 2) != 0)
        value = *parser->arguments++;
    if (!value || !*value)
        return error_set(parser->error, parser->arena, "--%s needs a value: %s", flag->name,
                         flag->value);
    return set_value(parser, flag, value);
}

static bool take_dashed(Parser *parser, const char *argument) {
    bool is_long = argument[1] == '-';
    Slice rest = slice_of(argument + (is_long ? 2 : 1));
    Slice name = slice_split(&rest, '=');
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (is_long && slice_is(name, flag->name))
            return take_flag(parser, flag, rest.data);
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (!is_long && argument[1] == flag->letter)
            return take_flag(parser, flag, argument[2] ? argument + 2 : NULL);

    Suggestion suggestion = {.typed = name};
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (flag_is_in(flag, parser->groups))
            suggestion_offer(&suggestion, arena_format(parser->arena, "--%s", flag->name));
    return error_set(parser->error, parser->arena, "unknown flag %s%.*s%s", is_long ? "--" : "-",
                     SLICE_ARG(name), suggestion_words(&suggestion, parser->arena));
}

bool options_parse(char *const *arguments, FlagGroups groups, Options *options, Arena *arena,
                   Error *error) {
    Parser parser = {arguments, groups, options, arena, error};
    bool only_operands = false;
    while (*parser.arguments) {
        const char *argument = *parser.arguments++;
        if (only_operands || argument[0] != '-' || argument[1] == '\0')
            VECTOR_PUSH(&options->operands, argument);
        else if (strcmp(argument, "--") == 0)
            only_operands = true;
        else if (!take_dashed(&parser, argument))
            return false;
    }
    if (options->verbose && options->quiet)
        return error_set(error, arena, "--verbose and --quiet contradict each other");
    return true;
}
