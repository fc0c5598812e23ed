// The text that libyaml reads, and places in it.
#pragma once

#include "base/error.h"

#include <yaml.h>

typedef struct {
    Slice text; // UTF-8, without a byte order mark
    bool ascii;
    size_t character, byte; // the place last asked for
} YamlSource;

// Borrows from `bytes` and the arena. False if it is broken UTF-16.
bool yaml_source_open(YamlSource *source, Slice bytes, Arena *arena, Error *error);

// A mark counts characters. This takes time in proportion to the distance from the last one.
uint32_t yaml_source_offset(YamlSource *source, yaml_mark_t mark);

// Puts the fault at which the parser stopped into words.
void yaml_source_describe(YamlSource *source, const yaml_parser_t *parser, Arena *arena,
                          Error *error);
