#include "cli/flags.h"

#define SETS(flag_kind, member) .kind = (flag_kind), .offset = offsetof(Options, member)

const Flag flags[] = {
    {"env", "NAME=VALUE", "Override a value of the plan's env", FLAGS_LOAD, SETS(FLAG_LIST, env)},
    {"env-file", "FILE", "Override values from a dotenv or YAML file", FLAGS_LOAD,
     SETS(FLAG_LIST, env_files)},
    {"openapi", "FILE", "Check every response against this OpenAPI document", FLAGS_LOAD,
     SETS(FLAG_TEXT, openapi)},
    {"strict", NULL, "Make lint warnings errors", FLAGS_LOAD, SETS(FLAG_SWITCH, strict)},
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
    {"timeout", "DURATION", "The timeout of a step that has none (default 30s)", FLAGS_RUN,
     SETS(FLAG_DURATION, timeout)},
    {"fail-fast", NULL, "Start no task after one has failed", FLAGS_RUN,
     SETS(FLAG_SWITCH, fail_fast)},
    {"run-id", "ID", "The value of run.id (default: random)", FLAGS_RUN, SETS(FLAG_TEXT, run_id)},
    {"resolve", "HOST:PORT:ADDRESS", "Connect to ADDRESS for this host and port", FLAGS_RUN,
     SETS(FLAG_LIST, resolve)},
    {"ca-cert", "FILE", "Trust this CA as well as the system's", FLAGS_RUN,
     SETS(FLAG_TEXT, ca_cert)},
    {"client-cert", "FILE", "Present this certificate, in PEM", FLAGS_RUN,
     SETS(FLAG_TEXT, client_cert)},
    {"client-key", "FILE", "Its key, unless the certificate's file holds it", FLAGS_RUN,
     SETS(FLAG_TEXT, client_key)},
    {"insecure-skip-verify", NULL, "Accept any server certificate", FLAGS_RUN,
     SETS(FLAG_SWITCH, insecure_skip_verify)},
    {"show-secrets", NULL, "Do not hide secrets on the terminal", FLAGS_RUN,
     SETS(FLAG_SWITCH, show_secrets)},

    {"verbose", NULL, "Show passing exchanges too", FLAGS_TEXT, SETS(FLAG_SWITCH, verbose)},
    {"quiet", NULL, "Show only failures and the summary", FLAGS_TEXT, SETS(FLAG_SWITCH, quiet)},
    {"color", "auto|always|never", "Colour the text output (default auto)", FLAGS_TEXT,
     SETS(FLAG_CHOICE, color)},

    {"events", "FILE", "Write the event log, for open and report", FLAGS_RUN,
     SETS(FLAG_TEXT, events)},
    {"events-body-cap", "BYTES", "Log this much of each body (default 65536)", FLAGS_RUN,
     SETS(FLAG_NUMBER, events_body_cap), .max = 128 << 20},
    {"junit", "FILE", "Write a JUnit XML report", FLAGS_REPORTS, SETS(FLAG_TEXT, junit)},
    {"har", "FILE", "Write every exchange as an HTTP Archive", FLAGS_REPORTS, SETS(FLAG_TEXT, har)},
    {"json", "FILE", "Write the results as JSON (- is standard output)", FLAGS_REPORTS,
     SETS(FLAG_TEXT, json)},

    {"help", NULL, "Show this help", FLAGS_EVERY_COMMAND, SETS(FLAG_SWITCH, help), .letter = 'h'},
};

const size_t flag_count = COUNT_OF(flags);
