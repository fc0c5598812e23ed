// `auth`, in a request or in defaults. It loads as the header Authorization, so that the two
// replace, remove and inherit each other as any two headers of one name do.
#pragma once

#include "plan/section.h"
#include "plan/usage.h"

// `headers` is the entry beside it. False where it gives no header.
bool auth_plan_read(const Site *site, const Entry *headers, const Context *context,
                    FieldPlan *header);
