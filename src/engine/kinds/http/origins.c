#include "kinds/http/origins.h"

static Origin *new_origin(Origins *origins, const Url *url) {
    Origin *origin = ARENA_NEW(&origins->arena, Origin);
    origin->address = arena_format(&origins->arena, "%.*s:%u", SLICE_ARG(url->host), url_port(url));
    origin->host = slice_take(origin->address, url->host.len);
    origin->pooled = pool_find_origin(origins->pool, buffer_slice(&origins->key));
    origin->is_https = url_is_https(url);
    origin->may_multiplex = origin->is_https;
    origin->proxy = proxy_for(&origins->proxies, url);
    origin->needs_lookup = origin->proxy ? !origin->proxy->is_address : !url_host_is_address(url);
    origin->opening = ACTIVITY_CONNECTING;
    return origin;
}

Origin *origins_find(Origins *origins, const Url *url) {
    Buffer *key = &origins->key;
    buffer_clear(key);
    buffer_append(key, url->scheme);
    buffer_append_byte(key, ':');
    buffer_append(key, url->host);
    buffer_append_byte(key, ':');
    buffer_append(key, url->port);
    TableSlot *slot = table_find(&origins->by_key, buffer_slice(key));
    if (!slot) {
        slot = table_add(&origins->by_key, arena_copy(&origins->arena, buffer_slice(key)));
        slot->pointer = new_origin(origins, url);
    }
    return slot->pointer;
}

void origins_free(Origins *origins) {
    table_free(&origins->by_key);
    buffer_free(&origins->key);
    arena_free(&origins->arena);
}
