// What the parts of the loader share while it runs. Nothing here outlives loader_load.
#pragma once

#include "base/table.h"
#include "plan/loader.h"
#include "plan/variable.h"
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
    Step *steps;
    VECTOR(Link) links;
    Variable *results;   // those that its steps capture, newest first
    bool results_unsure; // a fault may hide some
} TaskDraft;

typedef struct {
    uint32_t task;
    UseRange uses;
    bool is_own; // they say what the task acts on, and do not only help it to run
} TaskReads;

typedef struct {
    const struct Site *site;
    const Variable *variable;
    const char *fault;
} MissingSecret;

// A template that was compiled lately, by its text.
typedef struct {
    uint32_t rank; // of its file
    Slice text;
    const Template *template;
} RecentTemplate;

enum { RECENT_TEMPLATES = 256 };

typedef struct Source Source;

typedef struct {
    const LoadOptions *options;
    Problems *problems;
    Plan *plan;
    Arena *arena; // the plan's
    Arena scratch;
    ExprCompiler *compiler;
    RecentTemplate recent_templates[RECENT_TEMPLATES];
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
    Table hold_indexes, secrets_seen, attachments;
    uint64_t reads_digest; // of the env values and files that were read since fingerprint_take
    Variables variables;
    Uses credential_uses;   // those inside a header that carries credentials
    bool overrides_unsure;  // a fault in an env file may hide some
    bool uses_unsure;       // a fault may hide the use of a name
    size_t fault_count;     // errors, with those left unsaid because they repeat or follow
    size_t names_suggested; // candidates weighed for "did you mean" so far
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
    void *defaults[STEP_KIND_MAX]; // as step_kinds
    VECTOR(struct EarlyRead *) early_reads;
    Table reported;
    // Keys that the file, or the task being read, has in the wrong place, spelling or shape.
    // What follows from their absence is no news to the author.
    VECTOR(const char *) lost_keys;
    bool has_nameless_task;
};
