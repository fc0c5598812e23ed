#include "import/har/har_import.h"
#include "import/import.h"

const ImportSource import_sources[] = {
    {"har", har_import_read},
};

const size_t import_source_count = COUNT_OF(import_sources);
