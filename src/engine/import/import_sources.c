#include "import/curl/curl_import.h"
#include "import/har/har_import.h"
#include "import/import.h"
#include "import/openapi/openapi_import.h"
#include "import/postman/postman_import.h"

const ImportSource import_sources[] = {
    {"curl", import_curl_read},
    {"postman", postman_import_read},
    {"har", har_import_read},
    {"openapi", openapi_import_read},
};

const size_t import_source_count = COUNT_OF(import_sources);
