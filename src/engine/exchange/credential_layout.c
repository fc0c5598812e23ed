#include "exchange/credential_layout.h"

CredentialLayout credential_layout(Slice header_name) {
    const struct {
        Slice name;
        CredentialLayout layout;
    } headers[] = {
        {SLICE("authorization"), CREDENTIAL_AFTER_SCHEME},
        {SLICE("proxy-authorization"), CREDENTIAL_AFTER_SCHEME},
        {SLICE("cookie"), CREDENTIAL_COOKIES},
        {SLICE("x-api-key"), CREDENTIAL_WHOLE},
        {SLICE("api-key"), CREDENTIAL_WHOLE},
        {SLICE("x-auth-token"), CREDENTIAL_WHOLE},
        {SLICE("x-access-token"), CREDENTIAL_WHOLE},
        {SLICE("private-token"), CREDENTIAL_WHOLE},
        {SLICE("x-amz-security-token"), CREDENTIAL_WHOLE},
        {SLICE("set-cookie"), CREDENTIAL_SET_COOKIE},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (slice_equal_caseless(header_name, headers[i].name))
            return headers[i].layout;
    }
    return CREDENTIAL_NONE;
}

bool credential_is_header(Slice name) {
    CredentialLayout layout = credential_layout(name);
    return layout != CREDENTIAL_NONE && layout != CREDENTIAL_SET_COOKIE;
}
