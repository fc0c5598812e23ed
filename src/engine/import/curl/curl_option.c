#include "import/curl/curl_option.h"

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
    {"proxy", 'x', true, OPTION_UNSUPPORTED, "set https_proxy or http_proxy"},
    {"proxy-user", 'U', true, OPTION_UNSUPPORTED, "set https_proxy or http_proxy"},
    {"noproxy", 0, true, OPTION_UNSUPPORTED, "set no_proxy"},
    {"retry", 0, true, OPTION_UNSUPPORTED, "give the step a retry"},
    {"cookie-jar", 'c', true, OPTION_UNSUPPORTED,
     "make the requests steps of one task with cookies: true"},
    {"location-trusted", 0, false, OPTION_UNSUPPORTED, "see followRedirects"},
    {"digest", 0, false, OPTION_UNSUPPORTED, "vero sends the password as Basic auth"},
    {"ntlm", 0, false, OPTION_UNSUPPORTED, "vero sends the password as Basic auth"},
    {"negotiate", 0, false, OPTION_UNSUPPORTED, "vero sends the password as Basic auth"},
    {"anyauth", 0, false, OPTION_UNSUPPORTED, "vero sends the password as Basic auth"},
    {"netrc", 'n', false, OPTION_UNSUPPORTED, "give the step its auth"},
    {"netrc-file", 0, true, OPTION_UNSUPPORTED, "give the step its auth"},
    {"http1.0", '0', false, OPTION_UNSUPPORTED,
     "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
    {"http1.1", 0, false, OPTION_UNSUPPORTED,
     "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
    {"http2", 0, false, OPTION_UNSUPPORTED, "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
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
    "tlspassword tlsuser unix-socket variable";

const CurlOption *import_curl_option_named(Slice name) {
    static const CurlOption other = {.kind = OPTION_UNSUPPORTED, .takes_value = true};
    for (const CurlOption *option = options; option < options + COUNT_OF(options); option++) {
        if (slice_is(name, option->name))
            return option;
    }
    return slice_is_among(name, others_with_values) ? &other : NULL;
}

const CurlOption *import_curl_option_lettered(char letter) {
    for (const CurlOption *option = options; option < options + COUNT_OF(options); option++) {
        if (letter && option->letter == letter)
            return option;
    }
    return NULL;
}
