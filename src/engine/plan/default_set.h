// The `defaults` that hold in a file: its own, and those that it inherits.
#pragma once

#include "plan/site.h"

typedef struct {
    FieldPlans values; // all of one name
    UseRange reads;
    UseRange credentials; // in the load's credential_uses
} DefaultHeader;

typedef struct {
    const Template *url; // NULL if it is at fault
    UseRange reads;
} DefaultOrigin;

typedef struct DefaultSet {
    Nanos timeout;     // 0 if there is none
    bool has_base_url; // though it may be at fault
    const Template *base_url;
    UseRange base_url_reads;
    const DefaultOrigin *origins; // NULL if the key is not there
    size_t origin_count;
    const DefaultHeader *headers; // the inherited ones first
    size_t header_count;
} DefaultSet;

// `map` is NULL if the file has none of its own. The set lives as long as the source.
DefaultSet default_set_read(const Site *root, const Site *map);

// Once every task has been read: whether it is a credential by its name, or reads a secret.
bool default_set_is_credential(const Load *load, const DefaultHeader *header);
