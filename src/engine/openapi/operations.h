// The operations under a document's `paths`, with their routes and the statuses that they declare.
#pragma once

#include "openapi/expectation.h"
#include "openapi/outline.h"
#include "openapi/router.h"

typedef struct {
    uint16_t first, span; // of the statuses that it stands for
    bool is_prepared;     // it has its expectation, or else its fault
    OpenApiPart source;
    Expectation expectation;
    const Error *fault;
} DeclaredResponse;

typedef struct {
    const OperationOutline *outlines;
    DeclaredResponse *const *responses; // for each operation, as in its outline
    uint32_t count;
    Router *router;
} Operations;

// Looks inside no response. All lives in the document's arena.
bool operations_read(const OpenApiDocument *document, Operations *operations, Error *error);
