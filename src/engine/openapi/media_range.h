// How well a key of `content` describes a Content-Type.
#pragma once

#include "base/slice.h"

// 0 where it does not, and otherwise more for a more specific key: `*/*`, `text/*`,
// `application/*+json`, the type itself. Parameters only choose among keys of one type.
unsigned media_range_rank(Slice range, Slice content_type);
