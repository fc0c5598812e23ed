#include "plan/load/token_copy.h"

#include "secrets/secret_name.h"

typedef struct TokenCopy {
    Site site;
    uint32_t task;
    const Capture *as;
    const Row *argument; // NULL for a result
    UseRange reads;
    const struct TokenCopy *earlier;
} TokenCopy;

#define TOKEN_SOURCES (NAME_BIT(NAME_TASKS) | NAME_BIT(NAME_PARAMS) | NAME_BIT(NAME_ROW))

void token_copy_note(const Site *site, uint32_t task, const Capture *as, const Row *argument,
                     UseRange reads) {
    Load *load = site->source->load;
    NameSet names = 0;
    for (size_t i = reads.start; i < reads.end; i++)
        names |= NAME_BIT(load->variables.uses.items[i].reference->name);
    // What is taken from a response is a value of its own, even where a token helps to find it.
    if (!(names & TOKEN_SOURCES) ||
        (!argument && (!as->expr || expr_facts(as->expr)->response_fields)))
        return;
    TokenCopy *copy = ARENA_NEW(&site->source->arena, TokenCopy);
    *copy = (TokenCopy){site_keep(site), task, as, argument, reads, load->token_copies};
    load->token_copies = copy;
}

static bool is_secret(const Variable *result) {
    for (const Definition *it = result->definitions; it; it = it->earlier)
        if (it->capture->secrecy != SECRECY_NONE)
            return true;
    return secret_name_is(result->name);
}

// The secret result of a login that the use reads, itself or through a parameter or a row; or NULL.
static const Variable *token_read_by(const Load *load, const Use *use) {
    const Variable *variable = use->variable;
    if (use->reference->name == NAME_TASKS)
        return load->tasks.items[variable->owner].task.expires && is_secret(variable) ? variable
                                                                                      : NULL;
    if (variable->kind != VARIABLE_PARAMETER && variable->kind != VARIABLE_COLUMN)
        return NULL;
    const Variable *token = NULL;
    for (const Definition *it = variable->definitions; it && !token; it = it->earlier) {
        // A parameter that is made of more is judged as a copy itself.
        if (variable->kind == VARIABLE_PARAMETER && it->reads.end - it->reads.start != 1)
            continue;
        for (size_t i = it->reads.start; i < it->reads.end && !token; i++)
            token = token_read_by(load, &load->variables.uses.items[i]);
    }
    return token;
}

// Whether the expression is that use and nothing more.
static bool is_just(const Expr *expr, const Use *use) {
    const ExprFacts *facts = expr ? expr_facts(expr) : NULL;
    if (!facts || facts->reference_count != 1 || facts->references != use->reference)
        return false;
    const Slice source = slice_trim(facts->source);
    for (size_t i = 0; i < source.len; i++)
        if (ascii_is_one_of(source.data[i], "(+=<> "))
            return false;
    return true;
}

static bool is_passed_alone(const Row *argument, const Use *use) {
    if (!argument || argument->hole_count != 1 || argument->holes[0].slot != &argument->value)
        return false;
    const Template *template = argument->holes[0].template;
    return template && template->part_count == 1 && template->parts[0].literal.len == 0 &&
           is_just(template->parts[0].expr, use);
}

// A claim that is read from a token, such as the user's id, outlasts it.
static bool goes_stale(const TokenCopy *copy, const Use *use) {
    const Row *argument = copy->argument;
    if (is_passed_alone(argument, use))
        return false;
    bool holds_it = copy->as->secrecy != SECRECY_NONE || is_just(copy->as->expr, use);
    for (uint32_t i = 0; argument && i < argument->hole_count; i++) {
        const Template *template = argument->holes[i].template;
        for (size_t part = 0; template && part < template->part_count; part++)
            holds_it |= is_just(template->parts[part].expr, use);
    }
    return holds_it;
}

static void refuse_if_stale(const Load *load, const TokenCopy *copy) {
    for (size_t i = copy->reads.start; i < copy->reads.end; i++) {
        const Use *use = &load->variables.uses.items[i];
        const Variable *token = token_read_by(load, use);
        if (!token || !goes_stale(copy, use))
            continue;
        site_error(&copy->site,
                   "tasks.%.*s.results.%.*s is renewed, but this copy of it would expire; %s",
                   SLICE_ARG(load->tasks.items[token->owner].task.name), SLICE_ARG(token->name),
                   copy->argument ? "pass it alone as a parameter, and build the text in the flow"
                                  : "read the login's result where you send it");
        return;
    }
}

void token_copy_refuse_all(const Load *load) {
    // A login makes its copies again each time that it runs.
    for (const TokenCopy *copy = load->token_copies; copy; copy = copy->earlier)
        if (!load->tasks.items[copy->task].task.expires)
            refuse_if_stale(load, copy);
}
