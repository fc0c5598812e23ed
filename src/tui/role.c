#include "tui/role.h"

const char *role_name(Role role) {
    static const char *const names[ROLE_COUNT] = {
        [ROLE_TEXT] = "text",           [ROLE_MUTED] = "muted",
        [ROLE_HEADING] = "heading",     [ROLE_ACCENT] = "accent",
        [ROLE_BORDER] = "border",       [ROLE_BAR] = "bar",
        [ROLE_SELECTED] = "selected",   [ROLE_RELATED] = "related",
        [ROLE_MATCH] = "match",         [ROLE_SECRET] = "secret",
        [ROLE_WAITING] = "waiting",     [ROLE_RUNNING] = "running",
        [ROLE_PASSED] = "passed",       [ROLE_FAILED] = "failed",
        [ROLE_ERRORED] = "errored",     [ROLE_SKIPPED] = "skipped",
        [ROLE_CANCELLED] = "cancelled", [ROLE_DNS] = "dns",
        [ROLE_CONNECT] = "connect",     [ROLE_TLS] = "tls",
        [ROLE_TTFB] = "ttfb",           [ROLE_TRANSFER] = "transfer",
        [ROLE_CRITICAL] = "critical",   [ROLE_KEY] = "key",
        [ROLE_STRING] = "string",       [ROLE_NUMBER] = "number",
        [ROLE_LITERAL] = "literal",
    };
    return names[role];
}

Role role_of_scalar(ValueKind kind) {
    return kind == VALUE_STRING ? ROLE_STRING : kind == VALUE_NUMBER ? ROLE_NUMBER : ROLE_LITERAL;
}

Role role_of_status(int status) {
    if (status == 0 || status >= 500)
        return ROLE_FAILED;
    return status >= 400 ? ROLE_ERRORED : status >= 300 ? ROLE_ACCENT : ROLE_PASSED;
}
