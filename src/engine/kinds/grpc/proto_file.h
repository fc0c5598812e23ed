// The types under a step's `proto`: a .proto file, which protoc compiles, or a descriptor set.
#pragma once

#include "kinds/grpc/descriptor.h"
#include "plan/format/section.h"

// Those that one plan file has read.
typedef struct ProtoFiles ProtoFiles;

ProtoFiles *proto_files_new(Source *source);

// They last as long as the plan. NULL where they cannot be read, which is reported.
const ProtoSet *proto_files_read(ProtoFiles *files, const Entry *proto, const Entry *import_paths);
