#include "base/ip_address.h"

#include <arpa/inet.h>

enum { V4_OFFSET = 12, V4_BITS = 32, V4_LOOPBACK_NETWORK = 127 };

static bool read_as(int family, Slice text, uint8_t *bytes) {
    char terminated[INET6_ADDRSTRLEN] = "";
    if (text.len == 0 || text.len >= sizeof terminated || memchr(text.data, '\0', text.len))
        return false;
    memcpy(terminated, text.data, text.len);
    return inet_pton(family, terminated, bytes) == 1;
}

bool ip_address_is_v4(Slice text) {
    return read_as(AF_INET, text, (IpAddress){0}.s6_addr);
}

bool ip_address_is_v6(Slice text) {
    return read_as(AF_INET6, text, (IpAddress){0}.s6_addr);
}

bool ip_address_parse(Slice text, IpAddress *address) {
    if (slice_starts_with(text, SLICE("[")) && slice_ends_with(text, SLICE("]")))
        text = (Slice){text.data + 1, text.len - 2};
    *address = (IpAddress){.s6_addr = {[V4_OFFSET - 2] = 0xff, [V4_OFFSET - 1] = 0xff}};
    return read_as(AF_INET, text, &address->s6_addr[V4_OFFSET]) ||
           read_as(AF_INET6, text, address->s6_addr);
}

bool ip_address_parse_range(Slice text, IpAddress *address, unsigned *bits) {
    Slice start = slice_split(&text, '/');
    unsigned width = slice_contains(start, SLICE(":")) ? IP_ADDRESS_BITS : V4_BITS;
    uint64_t prefix = 0;
    if (!ip_address_parse(start, address) || !slice_to_unsigned(text, width, &prefix))
        return false;
    *bits = IP_ADDRESS_BITS - width + (unsigned)prefix;
    return true;
}

bool ip_address_in_range(const IpAddress *address, const IpAddress *range, unsigned bits) {
    if (IN6_IS_ADDR_V4MAPPED(address) != IN6_IS_ADDR_V4MAPPED(range))
        return false;
    unsigned whole = bits / 8;
    return memcmp(address, range, whole) == 0 &&
           (bits % 8 == 0 ||
            (address->s6_addr[whole] ^ range->s6_addr[whole]) >> (8 - bits % 8) == 0);
}

bool ip_address_is_loopback(const IpAddress *address) {
    return IN6_IS_ADDR_LOOPBACK(address) ||
           (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[V4_OFFSET] == V4_LOOPBACK_NETWORK);
}
