// multipart/form-data, as browsers write it.
#pragma once

#include "kinds/http/request.h"

// Gives the exchange's request the draft's fields and then its files as a body, and sets
// `content_type`, in `scratch`. False, with the error in `scratch`, where they cannot be sent.
bool multipart_build(Transcript *transcript, const RequestDraft *draft, Arena *scratch,
                     Slice *content_type, Error *error);
