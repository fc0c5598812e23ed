#include "import/curl/curl_option.h"

#include "base/text.h"
#include "import/core/import_text.h"

typedef struct {
    const char *name;
    char letter;
    bool takes_value;
    OptionKind kind;
    const char *advice; // for a TODO
} CurlOption;

static const CurlOption options[] = {
    {"url", 0, true, OPTION_URL, NULL},
    {"next", ':', false, OPTION_NEXT, NULL},
    {"request", 'X', true, OPTION_REQUEST, NULL},
    {"head", 'I', false, OPTION_HEAD, NULL},
    {"get", 'G', false, OPTION_GET, NULL},
    {"location", 'L', false, OPTION_LOCATION, NULL},
    {"globoff", 'g', false, OPTION_GLOBOFF, NULL},
    {"path-as-is", 0, false, OPTION_PATH_AS_IS, NULL},
    {"request-target", 0, true, OPTION_REQUEST_TARGET, NULL},
    {"max-time", 'm', true, OPTION_MAX_TIME, NULL},
    {"header", 'H', true, OPTION_HEADER, NULL},
    {"user-agent", 'A', true, OPTION_USER_AGENT, NULL},
    {"referer", 'e', true, OPTION_REFERER, NULL},
    {"range", 'r', true, OPTION_RANGE, NULL},
    {"cookie", 'b', true, OPTION_COOKIE, NULL},
    {"user", 'u', true, OPTION_USER, NULL},
    {"digest", 0, false, OPTION_DIGEST, NULL},
    {"oauth2-bearer", 0, true, OPTION_BEARER, NULL},
    {"aws-sigv4", 0, true, OPTION_AWS, NULL},
    {"data", 'd', true, OPTION_DATA, NULL},
    {"data-ascii", 0, true, OPTION_DATA, NULL},
    {"data-raw", 0, true, OPTION_DATA_RAW, NULL},
    {"data-binary", 0, true, OPTION_DATA_BINARY, NULL},
    {"data-urlencode", 0, true, OPTION_DATA_URLENCODE, NULL},
    {"json", 0, true, OPTION_JSON, NULL},
    {"url-query", 0, true, OPTION_URL_QUERY, NULL},
    {"form", 'F', true, OPTION_FORM, NULL},
    {"form-string", 0, true, OPTION_FORM_STRING, NULL},
    {"upload-file", 'T', true, OPTION_UPLOAD_FILE, NULL},

    {"basic", 0, false, OPTION_SILENT, NULL},
    {"compressed", 0, false, OPTION_SILENT, NULL},
    {"connect-timeout", 0, true, OPTION_SILENT, NULL},
    {"create-dirs", 0, false, OPTION_SILENT, NULL},
    {"disable", 'q', false, OPTION_SILENT, NULL},
    {"dump-header", 'D', true, OPTION_SILENT, NULL},
    {"fail", 'f', false, OPTION_SILENT, NULL},
    {"fail-early", 0, false, OPTION_SILENT, NULL},
    {"fail-with-body", 0, false, OPTION_SILENT, NULL},
    {"include", 'i', false, OPTION_SILENT, NULL},
    {"show-headers", 0, false, OPTION_SILENT, NULL},
    {"no-buffer", 'N', false, OPTION_SILENT, NULL},
    {"no-progress-meter", 0, false, OPTION_SILENT, NULL},
    {"output", 'o', true, OPTION_SILENT, NULL},
    {"output-dir", 0, true, OPTION_SILENT, NULL},
    {"progress-bar", '#', false, OPTION_SILENT, NULL},
    {"remote-header-name", 'J', false, OPTION_SILENT, NULL},
    {"remote-name", 'O', false, OPTION_SILENT, NULL},
    {"remote-name-all", 0, false, OPTION_SILENT, NULL},
    {"remote-time", 'R', false, OPTION_SILENT, NULL},
    {"show-error", 'S', false, OPTION_SILENT, NULL},
    {"silent", 's', false, OPTION_SILENT, NULL},
    {"stderr", 0, true, OPTION_SILENT, NULL},
    {"trace", 0, true, OPTION_SILENT, NULL},
    {"trace-ascii", 0, true, OPTION_SILENT, NULL},
    {"trace-time", 0, false, OPTION_SILENT, NULL},
    {"verbose", 'v', false, OPTION_SILENT, NULL},
    {"write-out", 'w', true, OPTION_SILENT, NULL},

    {"insecure", 'k', false, OPTION_UNSUPPORTED, "run with --insecure-skip-verify"},
    {"cacert", 0, true, OPTION_UNSUPPORTED, "run with --ca-cert"},
    {"cert", 'E', true, OPTION_UNSUPPORTED, "run with --client-cert"},
    {"key", 0, true, OPTION_UNSUPPORTED, "run with --client-key"},
    {"resolve", 0, true, OPTION_UNSUPPORTED, "run with --resolve"},
    {"unix-socket", 0, true, OPTION_UNSUPPORTED, "run with --unix-socket"},
    {"proxy", 'x', true, OPTION_UNSUPPORTED, "run with --proxy"},
    {"proxy-user", 'U', true, OPTION_UNSUPPORTED, "set https_proxy or http_proxy"},
    {"noproxy", 0, true, OPTION_UNSUPPORTED, "set no_proxy"},
    {"retry", 0, true, OPTION_UNSUPPORTED, "give the step a retry"},
    {"cookie-jar", 'c', true, OPTION_UNSUPPORTED,
     "make the requests steps of one task with cookies: true"},
    {"location-trusted", 0, false, OPTION_UNSUPPORTED, "see followRedirects"},
    {"ntlm", 0, false, OPTION_UNSUPPORTED, "vero sends the password as Basic auth"},
    {"negotiate", 0, false, OPTION_UNSUPPORTED, "vero sends the password as Basic auth"},
    {"anyauth", 0, false, OPTION_UNSUPPORTED, "vero sends the password as Basic auth"},
    {"netrc", 'n', false, OPTION_UNSUPPORTED, "give the step its auth"},
    {"netrc-file", 0, true, OPTION_UNSUPPORTED, "give the step its auth"},
    {"http1.0", '0', false, OPTION_UNSUPPORTED,
     "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
    {"http1.1", 0, false, OPTION_UNSUPPORTED, "run with --http-version 1.1"},
    {"http2", 0, false, OPTION_UNSUPPORTED, "run with --http-version 2"},
    {"http2-prior-knowledge", 0, false, OPTION_UNSUPPORTED, "run with --http-version 2"},
    {"http3", 0, false, OPTION_UNSUPPORTED, "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
    {"config", 'K', true, OPTION_UNSUPPORTED, "put its options in the command"},
    {"continue-at", 'C', true, OPTION_UNSUPPORTED, NULL},
    {"ftp-port", 'P', true, OPTION_UNSUPPORTED, NULL},
    {"quote", 'Q', true, OPTION_UNSUPPORTED, NULL},
    {"speed-limit", 'Y', true, OPTION_UNSUPPORTED, NULL},
    {"speed-time", 'y', true, OPTION_UNSUPPORTED, NULL},
    {"telnet-option", 't', true, OPTION_UNSUPPORTED, NULL},
    {"time-cond", 'z', true, OPTION_UNSUPPORTED, NULL},
};

// These matter only in that the next word is theirs, and no URL.
static const char others_with_values[] =
    "abstract-unix-socket alt-svc capath cert-type ciphers connect-to create-file-mode crlfile "
    "curves delegation dns-interface dns-servers doh-url engine etag-compare etag-save "
    "expect100-timeout hsts interface keepalive-time key-type libcurl limit-rate local-port "
    "login-options max-filesize max-redirs parallel-max pass pinnedpubkey preproxy proto "
    "proto-default proto-redir proxy-cacert proxy-cert proxy-header proxy-key proxy-pass rate "
    "retry-delay retry-max-time socks4 socks4a socks5 socks5-hostname tls-max tls13-ciphers "
    "tlspassword tlsuser variable";

// Each is NULL for an option that curl does not have, or that is new or rare and takes no value.
static const CurlOption *curl_option_named(Slice name) {
    static const CurlOption other = {.kind = OPTION_UNSUPPORTED, .takes_value = true};
    for (const CurlOption *option = options; option < options + COUNT_OF(options); option++) {
        if (slice_is(name, option->name))
            return option;
    }
    return slice_is_among(name, others_with_values) ? &other : NULL;
}

static const CurlOption *curl_option_lettered(char letter) {
    for (const CurlOption *option = options; option < options + COUNT_OF(options); option++) {
        if (letter && option->letter == letter)
            return option;
    }
    return NULL;
}

// A curl command's words, as options with their values.

typedef struct {
    ImportPlan *plan;
    ShellCommand *command;
    CurlArguments *arguments;
    Error *error;
    size_t next;
    bool follows_unknown;
} Reader;

// `attached` is the value in the option's own word, and has NULL data where there is none.
static bool add_option(Reader *reader, Slice flag, const CurlOption *option, Slice attached) {
    ImportPlan *plan = reader->plan;
    ShellCommand *command = reader->command;
    reader->follows_unknown = !option && !attached.data;
    if (option && option->takes_value && !attached.data) {
        if (reader->next == command->words.count)
            return error_set(reader->error, &plan->arena, "curl's %.*s needs a value",
                             SLICE_ARG(flag));
        attached = command->words.items[reader->next++];
    }
    const char *advice = option ? option->advice : NULL;
    if (!option || option->kind == OPTION_UNSUPPORTED)
        import_plan_todo(plan, &command->notes, "curl's %.*s is not translated%s%s",
                         SLICE_ARG(flag), advice ? "; " : "", advice ? advice : "");
    else if (option->kind != OPTION_SILENT)
        IMPORT_PUSH(plan, reader->arguments, (CurlArgument){option->kind, attached});
    return true;
}

static bool read_letters(Reader *reader, Slice letters) {
    while (letters.len) {
        const CurlOption *option = curl_option_lettered(letters.data[0]);
        Slice letter =
            slice_take(letters, text_first_character(letters, (char[TEXT_MAX_ESCAPE]){0}).size);
        Slice flag = arena_format(&reader->plan->arena, "-%.*s", SLICE_ARG(letter));
        letters = slice_skip(letters, letter.len);
        if (option && option->takes_value)
            return add_option(reader, flag, option, letters.len ? letters : (Slice){0});
        add_option(reader, flag, option, (Slice){0});
    }
    return true;
}

static bool read_option(Reader *reader, Slice word) {
    if (!slice_starts_with(word, SLICE("--")))
        return read_letters(reader, slice_skip(word, 1));
    Slice flag = slice_split(&word, '=');
    return add_option(reader, flag, curl_option_named(slice_skip(flag, 2)), word);
}

static bool is_whole_url(ImportPlan *plan, Slice word) {
    return slice_contains(import_env_expand(plan, word), SLICE("://"));
}

// What follows an unknown option is taken for its value, unless the command has no other URL.
bool import_curl_arguments_read(ImportPlan *plan, ShellCommand *command, CurlArguments *arguments,
                                Error *error) {
    Reader reader = {plan, command, arguments, .error = error};
    Slice doubtful = {0};
    for (bool only_urls = false; reader.next < command->words.count;) {
        Slice word = command->words.items[reader.next++];
        if (!only_urls && slice_is(word, "--")) {
            only_urls = true;
        } else if (!only_urls && word.len > 1 && word.data[0] == '-') {
            if (!read_option(&reader, word))
                return false;
        } else {
            if (reader.follows_unknown && !is_whole_url(plan, word))
                doubtful = word;
            else
                IMPORT_PUSH(plan, arguments, (CurlArgument){OPTION_URL, word});
            reader.follows_unknown = false;
        }
    }
    for (size_t i = 0; i < arguments->count; i++) {
        if (arguments->items[i].kind == OPTION_URL)
            return true;
    }
    IMPORT_PUSH(plan, arguments, (CurlArgument){OPTION_URL, doubtful});
    return doubtful.len || error_set(error, &plan->arena, "this curl command has no URL");
}
