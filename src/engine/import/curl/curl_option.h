// curl's options, and what each means to an import.
#pragma once

#include "base/slice.h"
#include "import/curl/shell.h"

typedef enum {
    OPTION_SILENT,      // changes nothing that a server sees
    OPTION_UNSUPPORTED, // a TODO
    OPTION_URL,
    OPTION_NEXT,
    OPTION_REQUEST,
    OPTION_HEAD,
    OPTION_GET,
    OPTION_LOCATION,
    OPTION_GLOBOFF,
    OPTION_PATH_AS_IS,
    OPTION_REQUEST_TARGET,
    OPTION_MAX_TIME,
    OPTION_HEADER,
    OPTION_USER_AGENT,
    OPTION_REFERER,
    OPTION_RANGE,
    OPTION_COOKIE,
    OPTION_USER,
    OPTION_DIGEST,
    OPTION_BEARER,
    OPTION_AWS,
    OPTION_DATA,
    OPTION_DATA_RAW,
    OPTION_DATA_BINARY,
    OPTION_DATA_URLENCODE,
    OPTION_JSON,
    OPTION_URL_QUERY,
    OPTION_FORM,
    OPTION_FORM_STRING,
    OPTION_UPLOAD_FILE,
} OptionKind;

typedef struct {
    OptionKind kind;
    Slice value;
} CurlArgument;

typedef IMPORT_LIST(CurlArgument) CurlArguments;

// Each option that is unknown or unsupported is a TODO of the command. That never quotes its value,
// which may be a password.
bool import_curl_arguments_read(ImportPlan *plan, ShellCommand *command, CurlArguments *arguments,
                                Error *error);
