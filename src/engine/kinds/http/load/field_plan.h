// A request's headers, `auth`, query and form fields, as loaded.
#pragma once

#include "kinds/http/auth.h"
#include "plan/format/section.h"
#include "plan/load/compile.h"

typedef struct {
    AuthKind kind;
    const Template *parts[AUTH_MAX_PARTS]; // NULL for one that is left out
} AuthPlan;

typedef enum { FIELD_OWN, FIELD_DEFAULT, FIELD_DEFAULT_CREDENTIAL } FieldRole;

typedef struct {
    Slice name;
    const Template *value; // NULL for a header that removes one of vero's own defaults
    const AuthPlan *auth;  // in place of a value, for the header Authorization
    FieldRole role;
} FieldPlan;

// In the order written; a list value repeats the name.
typedef struct {
    const FieldPlan *items;
    size_t count;
} FieldPlans;

extern const Section format_auth, format_basic, format_aws_sigv4;

typedef VECTOR(FieldPlan) FieldPlanList;

FieldPlans field_plan_read(const Site *map, const Context *context);

// Appends the one or several values of a header.
void field_plan_read_header(const Site *map, const YamlPair *pair, const Context *context,
                            FieldPlanList *headers);
// Reports names that differ only in case.
void field_plan_check_header_names(const Site *map);

bool field_plan_has_header(FieldPlans headers, Slice name);
// Moves the list into the arena.
FieldPlans field_plan_finish(FieldPlanList *list, Arena *arena);

// `auth`, in a request or in defaults. It loads as the header Authorization, so that the two
// replace, remove and inherit each other as any two headers of one name do.

// `headers` is the entry beside it. False where it gives no header.
bool auth_plan_read(const Site *site, const Entry *headers, const Context *context,
                    FieldPlan *header);

// A request's `headers` and `auth`, in the source's arena.
FieldPlans field_plan_read_headers(const Site *site, const Entry *map, const Entry *auth,
                                   const Context *context);
