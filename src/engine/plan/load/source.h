// The files that a load reads, and what its parts share. Nothing here outlives loader_load.
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "plan/load/loader.h"
#include "plan/load/variable.h"
#include "value/yaml_node.h"

// One reason for an edge.
typedef struct {
    uint32_t task, line;
    Slice result; // empty for an entry of `needs`
} Link;

// A task, with what is known of it only while loading. One with `each` is its join and all its rows
// in one.
typedef struct {
    Task task;
    VECTOR(Link) links;
    Variable *results; // those that its steps capture, newest first
    bool name_is_taken;
    bool results_incomplete; // a fault may hide some
} TaskDraft;

typedef struct {
    uint32_t task;
    bool is_own; // they say what the task acts on, and do not only help it to run
    UseRange uses;
} TaskReads;

typedef struct {
    const struct Site *site;
    const Variable *variable;
    const char *fault;
} MissingSecret;

// All that it takes to render a template of env once more, with the same result.
typedef struct {
    Slice name;
    const Template *template;
    const Scope *scope;
    Draws draws;
} EnvTemplate;

// A template that was compiled lately, by its text.
typedef struct {
    uint32_t rank; // of its file
    Slice text;
    const Template *template;
} RecentTemplate;

// A URL that was lately found sound for any method, with the env of that file.
typedef struct {
    const Template *template;
    uint32_t rank;
    int form; // a UrlForm
} RecentUrl;

enum { RECENT_TEMPLATES = 256, RECENT_URLS = 61 };

typedef struct {
    const LoadOptions *options;
    Problems *problems;
    Plan *plan;
    Arena *arena;      // the plan's
    Interner interner; // into that
    Arena scratch;
    ExprCompiler *compiler;
    RecentTemplate recent_templates[RECENT_TEMPLATES];
    RecentUrl recent_urls[RECENT_URLS];
    InputLog inputs;
    VECTOR(PlanFile) files;
    VECTOR(Source *) plans, env_files; // the first are as `files`
    uint32_t source_count;
    Table plans_by_path; // real paths; NULL for a file that could not be read
    Table plan_names;
    Table contracts;                     // by real path; NULL for one at fault
    VECTOR(struct Override *) overrides; // in the order in which they apply
    Table overrides_by_name;             // the last of each
    VECTOR(TaskDraft) tasks;
    VECTOR(TaskReads) task_reads;
    VECTOR(MissingSecret) missing_secrets;
    VECTOR(Slice) holds;
    VECTOR(Field) secrets;
    VECTOR(EnvTemplate) env_templates; // in the order that they were rendered
    Table hold_indexes, secrets_seen, attachments;
    uint64_t reads_digest; // of the env values and files that were read since fingerprint_take
    Variables variables;
    struct Frame *frame;                  // of the steps that are being read, or NULL
    uint32_t frame_count;                 // of calls and undos so far
    size_t expanded_steps;                // that calls have added
    const struct TokenCopy *token_copies; // results and parameters that may be one, from the last
    bool has_undo;
    Uses credential_uses;      // those inside a header that carries credentials
    bool overrides_incomplete; // a fault in an env file may hide some
    bool uses_incomplete;      // a fault may hide the use of a name
    size_t fault_count;        // errors, with those left unsaid because they repeat or follow
    size_t names_suggested;    // candidates weighed for "did you mean" so far
} Load;

// One file, with its YAML tree. It lasts as long as the load, since a later plan may include it.
struct Source {
    Load *load;
    uint32_t rank;                          // in which the files were opened
    uint32_t index, first_task, task_count; // of a plan, once its includes have been read
    Slice path, location, directory;
    Buffer bytes;
    YamlDocument document;
    const Source *includer; // the first
    bool is_open;           // it is being read
    Slice text;
    Arena arena; // holds the tree
    struct Env *env;
    Nanos own_timeout, timeout;    // of its `defaults`, or 0; and with those that it inherits
    size_t own_max_body, max_body; // likewise
    void *defaults[STEP_KIND_MAX]; // as step_kinds
    VECTOR(struct EarlyRead *) early_reads;
    VECTOR(struct JarCopy *) jar_copies;
    struct Flow *own_flows;
    size_t flow_count;
    Table flows; // those, by name
    Table reported;
    // Keys of the file, or of the task being read, that failed to load. Errors that they cause are
    // not reported again.
    VECTOR(const char *) broken_keys;
    bool has_nameless_task;
};

// `path` is as shown, and `location` as seen from the working directory. Reads nothing yet.
Source *source_new(Load *load, Slice path, Slice location);
void source_free(Source *source);

// The error gives the cause without the path.
bool source_read(Source *source, Error *error);
// Gives the source its text and its tree. Reports bad syntax, and returns false. `packed_key` is as
// for yaml_node_parse_packed, or has no data.
bool source_parse(Source *source, Slice packed_key);
// Those that left a usable tree.
void source_report_faults(Source *source);

// A file that steps use as it is, such as one to send. It lives as long as the plan.
typedef struct {
    Slice location, sha256;
    Blob *bytes;
} Attachment;

// Reads each file once, as seen from the site's. Zeroed where it cannot, which is reported.
Attachment source_attach(const Site *site, Slice path, size_t max_size);
