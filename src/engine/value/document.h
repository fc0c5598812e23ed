// A JSON or YAML file, such as a schema, read as one value.
#pragma once

#include "base/error.h"
#include "value/value.h"

// By its name. Any other file is read as YAML.
bool document_is_json(Slice path);

// The value lives in the arena. The error names the file, and the line where there is one.
bool document_read(Slice path, Arena *arena, Value *value, Error *error);
// The same for a file that an OpenAPI document refers to. Its user cannot edit either, so in both a
// number that JSON lacks, such as 02894, is a string and no fault.
bool document_read_api_part(Slice path, Arena *arena, Value *value, Error *error);
// The same as document_read for YAML that is already in memory.
bool document_parse_yaml(Slice bytes, Arena *arena, Value *value, Error *error);

// The line of the part that a JSON Pointer names, or of its nearest ancestor. It reads the file
// again, so it is for error messages only.
uint32_t document_line(Slice path, Slice pointer);
