#include "import/import.h"

#include "base/file.h"
#include "import/import_defaults.h"
#include "import/import_kind.h"
#include "import/import_origins.h"
#include "import/import_repair.h"
#include "import/import_secrets.h"
#include "import/import_sequence.h"
#include "import/plan_writer.h"

bool import_run(const ImportSource *source, ImportInput input, ImportPlan *plan,
                ImportOutput *output, Error *error) {
    plan->destination = input.destination;
    if (!import_kind_expect(source->name, &input, &plan->arena, error) ||
        !source->read(plan, &input, error))
        return false;
    if (!plan->tasks.count && !plan->is_env_file)
        return error_set(error, &plan->arena, "it holds no request to import");
    import_repair(plan);
    import_origins_extract(plan);
    import_defaults_extract(plan);
    import_secrets_hide(plan);
    import_sequence_finish(plan);
    output->yaml.ceiling = FILE_MAX_SIZE;
    output->todo_count = plan_writer_write(&output->yaml, plan);
    return !output->yaml.overflowed ||
           error_set(error, &plan->arena,
                     "its plan would be over the limit of %d MiB; import a part of it",
                     FILE_MAX_SIZE >> 20);
}
