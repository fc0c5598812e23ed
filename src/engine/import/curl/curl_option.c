#include "import/curl/curl_option.h"

static const CurlOption options[] = {
    {"url", 0, OPTION_URL, true, NULL},
    {"next", ':', OPTION_NEXT, false, NULL},
    {"request", 'X', OPTION_REQUEST, true, NULL},
    {"head", 'I', OPTION_HEAD, false, NULL},
    {"get", 'G', OPTION_GET, false, NULL},
    {"location", 'L', OPTION_LOCATION, false, NULL},
    {"globoff", 'g', OPTION_GLOBOFF, false, NULL},
    {"path-as-is", 0, OPTION_PATH_AS_IS, false, NULL},
    {"request-target", 0, OPTION_REQUEST_TARGET, true, NULL},
    {"max-time", 'm', OPTION_MAX_TIME, true, NULL},
    {"header", 'H', OPTION_HEADER, true, NULL},
    {"user-agent", 'A', OPTION_USER_AGENT, true, NULL},
    {"referer", 'e', OPTION_REFERER, true, NULL},
    {"range", 'r', OPTION_RANGE, true, NULL},
    {"cookie", 'b', OPTION_COOKIE, true, NULL},
    {"user", 'u', OPTION_USER, true, NULL},
    {"oauth2-bearer", 0, OPTION_BEARER, true, NULL},
    {"aws-sigv4", 0, OPTION_AWS, true, NULL},
    {"data", 'd', OPTION_DATA, true, NULL},
    {"data-ascii", 0, OPTION_DATA, true, NULL},
    {"data-raw", 0, OPTION_DATA_RAW, true, NULL},
    {"data-binary", 0, OPTION_DATA_BINARY, true, NULL},
    {"data-urlencode", 0, OPTION_DATA_URLENCODE, true, NULL},
    {"json", 0, OPTION_JSON, true, NULL},
    {"url-query", 0, OPTION_URL_QUERY, true, NULL},
    {"form", 'F', OPTION_FORM, true, NULL},
    {"form-string", 0, OPTION_FORM_STRING, true, NULL},
    {"upload-file", 'T', OPTION_UPLOAD_FILE, true, NULL},

    {"basic", 0, OPTION_SILENT, false, NULL},
    {"compressed", 0, OPTION_SILENT, false, NULL},
    {"connect-timeout", 0, OPTION_SILENT, true, NULL},
    {"create-dirs", 0, OPTION_SILENT, false, NULL},
    {"disable", 'q', OPTION_SILENT, false, NULL},
    {"dump-header", 'D', OPTION_SILENT, true, NULL},
    {"fail", 'f', OPTION_SILENT, false, NULL},
    {"fail-early", 0, OPTION_SILENT, false, NULL},
    {"fail-with-body", 0, OPTION_SILENT, false, NULL},
    {"include", 'i', OPTION_SILENT, false, NULL},
    {"show-headers", 0, OPTION_SILENT, false, NULL},
    {"no-buffer", 'N', OPTION_SILENT, false, NULL},
    {"no-progress-meter", 0, OPTION_SILENT, false, NULL},
    {"output", 'o', OPTION_SILENT, true, NULL},
    {"output-dir", 0, OPTION_SILENT, true, NULL},
    {"progress-bar", '#', OPTION_SILENT, false, NULL},
    {"remote-header-name", 'J', OPTION_SILENT, false, NULL},
    {"remote-name", 'O', OPTION_SILENT, false, NULL},
    {"remote-name-all", 0, OPTION_SILENT, false, NULL},
    {"remote-time", 'R', OPTION_SILENT, false, NULL},
    {"show-error", 'S', OPTION_SILENT, false, NULL},
    {"silent", 's', OPTION_SILENT, false, NULL},
    {"stderr", 0, OPTION_SILENT, true, NULL},
    {"trace", 0, OPTION_SILENT, true, NULL},
    {"trace-ascii", 0, OPTION_SILENT, true, NULL},
    {"trace-time", 0, OPTION_SILENT, false, NULL},
    {"verbose", 'v', OPTION_SILENT, false, NULL},
    {"write-out", 'w', OPTION_SILENT, true, NULL},

    {"insecure", 'k', OPTION_UNSUPPORTED, false, "run with --insecure-skip-verify"},
    {"cacert", 0, OPTION_UNSUPPORTED, true, "run with --ca-cert"},
    {"cert", 'E', OPTION_UNSUPPORTED, true, "run with --client-cert"},
    {"key", 0, OPTION_UNSUPPORTED, true, "run with --client-key"},
    {"resolve", 0, OPTION_UNSUPPORTED, true, "run with --resolve"},
    {"proxy", 'x', OPTION_UNSUPPORTED, true, "set https_proxy or http_proxy"},
    {"proxy-user", 'U', OPTION_UNSUPPORTED, true, "set https_proxy or http_proxy"},
    {"noproxy", 0, OPTION_UNSUPPORTED, true, "set no_proxy"},
    {"retry", 0, OPTION_UNSUPPORTED, true, "give the step a retry"},
    {"cookie-jar", 'c', OPTION_UNSUPPORTED, true,
     "make the requests steps of one task with cookies: true"},
    {"location-trusted", 0, OPTION_UNSUPPORTED, false, "see followRedirects"},
    {"digest", 0, OPTION_UNSUPPORTED, false, "vero sends the password as Basic auth"},
    {"ntlm", 0, OPTION_UNSUPPORTED, false, "vero sends the password as Basic auth"},
    {"negotiate", 0, OPTION_UNSUPPORTED, false, "vero sends the password as Basic auth"},
    {"anyauth", 0, OPTION_UNSUPPORTED, false, "vero sends the password as Basic auth"},
    {"netrc", 'n', OPTION_UNSUPPORTED, false, "give the step its auth"},
    {"netrc-file", 0, OPTION_UNSUPPORTED, true, "give the step its auth"},
    {"http1.0", '0', OPTION_UNSUPPORTED, false,
     "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
    {"http1.1", 0, OPTION_UNSUPPORTED, false,
     "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
    {"http2", 0, OPTION_UNSUPPORTED, false, "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
    {"http3", 0, OPTION_UNSUPPORTED, false, "vero uses HTTP/2 where TLS offers it, else HTTP/1.1"},
    {"config", 'K', OPTION_UNSUPPORTED, true, "put its options in the command"},
    {"continue-at", 'C', OPTION_UNSUPPORTED, true, NULL},
    {"ftp-port", 'P', OPTION_UNSUPPORTED, true, NULL},
    {"quote", 'Q', OPTION_UNSUPPORTED, true, NULL},
    {"speed-limit", 'Y', OPTION_UNSUPPORTED, true, NULL},
    {"speed-time", 'y', OPTION_UNSUPPORTED, true, NULL},
    {"telnet-option", 't', OPTION_UNSUPPORTED, true, NULL},
    {"time-cond", 'z', OPTION_UNSUPPORTED, true, NULL},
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
