// IP addresses, with IPv4 mapped into IPv6 so that both compare alike.
#pragma once

#include "base/slice.h"

#include <netinet/in.h>

typedef struct in6_addr IpAddress;

enum { IP_ADDRESS_BITS = 128 };

// Without brackets.
bool ip_address_is_v4(Slice text);
bool ip_address_is_v6(Slice text);

// "10.0.0.1", "::1" or "[::1]"
bool ip_address_parse(Slice text, IpAddress *address);
// "10.0.0.0/8". `*bits` counts from the start of the mapped address.
bool ip_address_parse_range(Slice text, IpAddress *address, unsigned *bits);

bool ip_address_in_range(const IpAddress *address, const IpAddress *range, unsigned bits);
bool ip_address_is_loopback(const IpAddress *address);
