// Postman's variables as they stand at one point of a run, and text with {{variables}} in it. One
// that a collection declares becomes an `env` value, and one that a script sets from a
// response becomes a result.
#pragma once

#include "import/core/import_plan.h"
#include "import/postman/js_term.h"

// Untranslated for any other name, and for the made-up data that no expression gives.
JsTerm dynamic_variable(Slice name);

typedef struct Variable Variable;

// Each hides those after it. What a collection declares is of SCOPE_COLLECTION.
typedef enum {
    SCOPE_LOCAL,
    SCOPE_ENVIRONMENT,
    SCOPE_COLLECTION,
    SCOPE_GLOBAL,
    SCOPE_COUNT
} StoreScope;

typedef struct {
    ImportPlan *plan;
    ImportTask *task; // of the request at hand
    ImportStep *step;
    Table declared, assigned[SCOPE_COUNT], strings;
    Value entries;   // the collection's declarations
    size_t depth;    // of variables that are read by variables
    size_t moment;   // moves on whenever a variable may have changed
    bool is_probing; // a condition is being read, for which a variable need not be defined
} Store;

// Postman reads only the collection's own variables, and ignores those of a folder or a request.
void store_enter(Store *store, Value collection);
void store_leave(Store *store);

// One that nothing defines becomes an `env` value that a run must be given.
JsTerm store_read(Store *store, Slice name);
// As that scope's `get` does. The local one's reads them all.
JsTerm store_read_in(Store *store, StoreScope scope, Slice name);
// What it stays where a script does not set it: `nil` if nothing has given it a value.
JsTerm store_read_earlier(Store *store, StoreScope scope, Slice name);
// As Postman writes it in place of {{name}}.
JsTerm store_read_text(Store *store, Slice name);
// Ahead of its first reading: if it is empty, a run must be given it.
void store_require(Store *store, Slice name);

// The value that a script gives it, with a literal or what is left to chance moved to `env`.
JsTerm store_settle(Store *store, Slice name, JsTerm value);
// A script sets it. False if a plan cannot keep the value.
bool store_assign(Store *store, StoreScope scope, Slice name, JsTerm value);
// From now on it is this result of the task at hand.
void store_capture(Store *store, StoreScope scope, Slice name, Slice result);
// A script line without a translation may set it, so a run must be given what its readers get.
void store_forget(Store *store, StoreScope scope, Slice name);
// For the `env` value of what a script sets. An exported environment has the last run's value under
// the plain name, and would override it.
Slice store_script_title(Store *store, Slice name);
// A term that draws on chance, as an `env` value, which is drawn once.
JsTerm store_fix(Store *store, Slice name, JsTerm term);
// A string that is written out, as an `env` value, where it can be hidden. The same name and string
// give the same one.
JsTerm store_keep(Store *store, Slice name, JsTerm string);

void store_free(Store *store);

// Takes the next variable off the front, with the text before it. False if there is none.
bool substitution_next(Slice *rest, Slice *before, Slice *name);

// As a text of the plan.
Slice substitution_text(Store *store, Slice source);
// As an expression that gives the string.
JsTerm substitution_term(Store *store, Slice source);
// For a place that takes no template. False, with a TODO about `what`, unless the collection
// itself has the values.
bool substitution_literal(Store *store, Slice source, const char *what, Slice *literal);
// Adds the `key` and `value` of an entry, unless the key is empty or is not known.
void substitution_add_field(Store *store, Value entry, ImportFields *fields);
