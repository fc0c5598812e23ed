// What a call came to, as expressions see it. Each field is built when it is read.
#pragma once

#include "expr/scope.h"
#include "record/transcript.h"

typedef struct AnswerType AnswerType;

typedef struct {
    const AnswerType *type;
    const Transcript *transcript;
    Transcript *const *hops; // those that led to it, as redirects do
    size_t hop_count;
    Value body;        // the tree of a JSON body where one is built already; else absent
    const Value *item; // for which the call was made, or NULL
    bool accepts_cut;  // a body that the cap has cut may be read
} Answer;

typedef struct {
    const char *name;
    unsigned traits; // of FieldTrait
} FieldDef;

// What is implied of the code where a step does not read it.
typedef struct {
    unsigned limit;    // the first code that breaks it; 0 where none does
    const char *test;  // "< 500"
    const char *words; // "a step that never reads status fails on a 5xx"
} CodeRule;

static inline bool code_rule_breaks(const CodeRule *rule, int code) {
    return rule->limit && (unsigned)code >= rule->limit;
}

// How the calls of one kind of step are read. Any member may be left out, and any kind has
// `duration`. No operation is asked for a field that answer_field finds absent or refuses.
struct AnswerType {
    const FieldDef *fields;
    size_t field_count;
    // The value of fields[index]. It may point to what the transcript points to.
    Value (*field)(const Answer *answer, size_t index, Arena *arena);
    // Those of a part's fields without which its body cannot be read.
    Fields (*content_fields)(const Part *part);

    // Decoding comes before a transcript is published, and may fail it in words that have `number`.
    // An attempt or a hop is only decompressed. `parse` builds a tree only if it is given a place.
    size_t (*decode_cost)(const Transcript *transcript); // in bytes to read
    void (*decompress)(Transcript *transcript, size_t number);
    void (*parse)(Transcript *transcript, size_t number, Arena *arena, Value *tree);

    CodeRule success;   // for a step that never reads its code
    CodeRule tolerable; // in its place, where the body or the headers are asserted
    int conflict;       // the code that says that what a write would make is there already
    int retried_from, retried_end; // the codes that `retry` takes for faults of the server
    Nanos (*retry_after)(const Transcript *transcript); // the pause that it asks for, or 0

    // answer_type_declare fills these in.
    NameSet names;
    uint8_t indexes[NAME_RESPONSE];
};

// For a kind that has only `duration`.
extern AnswerType answer_type_bare;

void answer_type_declare(AnswerType *type);
// The keys of one of its responses, as a list.
Value answer_type_keys(const AnswerType *type, bool with_item, Arena *arena);

#define ANSWER_ITEM_KEY "item"

// Why a body that was cut at so many bytes cannot be read. It ends with a NUL.
Slice answer_cut_words(size_t cap, Arena *arena);

bool answer_is_cut(const Answer *answer);

static inline bool answer_refuses_body(const Answer *answer) {
    return !answer->accepts_cut && answer_is_cut(answer);
}

// One field, or NAME_RESPONSE for all as a lazy value. It borrows from the answer. Where no outcome
// came, all are absent but those that are always known. Content that is refused is an error.
Value answer_field(const Answer *answer, Name name, Arena *arena);
// Gives it its `body`, if it has none yet and these names would each build one.
void answer_build_body(Answer *answer, NameSet names, Arena *arena);
// Every value of one header, as a list.
Value answer_header_values(const Answer *answer, Slice header, Arena *arena);
