#include "import/openapi/contract_link.h"

#include "import/import_path.h"
#include "openapi/contract.h"

void contract_link(ImportPlan *plan, const ImportInput *input) {
    Arena scratch = {0};
    Error error = {0};
    if (!input->path.len)
        import_plan_todo(plan, &plan->notes,
                         "save the document, and check responses against it with `openapi: FILE`");
    else if (contract_load(input->path, input->path, false, &scratch, &error))
        plan->openapi = import_path_from_plan(plan, input->path);
    else
        import_plan_todo(plan, &plan->notes,
                         "mend the document, and then add `openapi: %.*s`\n%.*s:%u: %.*s",
                         SLICE_ARG(import_path_from_plan(plan, input->path)), SLICE_ARG(error.file),
                         error.line, SLICE_ARG(error.message));
    arena_free(&scratch);
}
