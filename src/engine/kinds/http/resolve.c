#include "kinds/http/resolve.h"

#include "base/ip_address.h"

static bool check(const char *value, Arena *arena, Error *error) {
    Slice rest = slice_of(value);
    Slice host = slice_split(&rest, ':');
    Slice port = slice_split(&rest, ':');
    if (host.len == 0 || host.data[0] == '-' || rest.len == 0)
        return error_set(error, arena,
                         "--resolve %s: expected HOST:PORT:ADDRESS, such as api.test:443:127.0.0.1",
                         value);
    uint64_t number = 0;
    if (!slice_to_unsigned(port, UINT16_MAX, &number) || number == 0)
        return error_set(error, arena, "--resolve %s: the port must be a number from 1 to 65535",
                         value);
    while (rest.data) {
        Slice text = slice_split(&rest, ',');
        IpAddress address;
        if (!ip_address_parse(text, &address))
            return error_set(error, arena, "--resolve %s: \"%.*s\" is not an IP address", value,
                             SLICE_ARG(text));
    }
    return true;
}

bool resolve_read(const CallOptions *options, Arena *storage, struct curl_slist **list,
                  Arena *arena, Error *error) {
    for (size_t i = 0; i < options->resolve_count; i++) {
        const char *value = options->resolve[i];
        if (!check(value, arena, error))
            return false;
        *list = ARENA_NEW(storage, struct curl_slist);
        (*list)->data = arena_duplicate(storage, value, strlen(value) + 1);
        list = &(*list)->next;
    }
    return true;
}
