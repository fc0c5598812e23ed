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

// A task, with what is known of it only while loading.
typedef struct {
    Task task;
    Step *steps;
    VECTOR(Link) links;
    Variable *results;   // those that its steps capture, newest first
    bool results_unsure; // a fault may hide some
} TaskDraft;

typedef struct {
    const LoadOptions *options;
    Problems *problems;
    Plan *plan;
    Arena *arena; // the plan's
    Arena scratch;
    ExprCompiler *compiler;
    InputLog inputs;
    VECTOR(TaskDraft) tasks;
    VECTOR(Slice) holds;
    VECTOR(Field) secrets;
    Table hold_indexes, secrets_seen, uploads;
    Variables variables;
    Uses credential_uses;   // those inside a header that carries credentials
    bool *overrides_used;   // for each of options->overrides: a plan declares or reads it
    bool uses_unsure;       // a fault may hide the use of a name
    size_t fault_count;     // errors, with those left unsaid because they repeat or follow
    size_t names_suggested; // candidates weighed for "did you mean" so far
} Load;

// One plan file, while its YAML tree lives.
typedef struct {
    Load *load;
    uint32_t index, first_task;
    Slice path, directory;
    Slice text;
    Arena arena; // holds the tree
    struct Env *env;
    struct Defaults *defaults;
    VECTOR(struct EarlyRead *) early_reads;
    Table reported;
    // Keys that the file, or the task being read, has in the wrong place, spelling or shape.
    // What follows from their absence is no news to the author.
    VECTOR(const char *) lost_keys;
    bool has_nameless_task;
} Source;
