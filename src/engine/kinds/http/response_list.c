#include "kinds/http/response_list.h"

#include "base/vector.h"
#include "kinds/http/decode.h"

// Those that cost too little to leave out.
#define NAMES_ALWAYS_KEPT                                                                          \
    (NAME_BIT(NAME_STATUS) | NAME_BIT(NAME_PROTO) | NAME_BIT(NAME_SIZE) |                          \
     NAME_BIT(NAME_TRUNCATED) | NAME_BIT(NAME_REUSED))

#define NAMES_NEVER_SHARED                                                                         \
    (NAME_BIT(NAME_REQUEST) | NAME_BIT(NAME_COOKIES) | NAME_BIT(NAME_CERTIFICATE))

// Up to this size a copy takes less memory than the blob around it.
enum { LARGEST_COPIED_BODY = 1024 };

// The parts that are often the same from one response to the next, which then share them.
typedef struct {
    NameSet fields;
    Slice url, protocol;
    Fields headers;
    Value redirects, cookies, certificate;
    Transcript *request; // holds nothing else
} Details;

typedef struct {
    Lazy lazy;
    const Details *details;
    const char *body;
    const Nanos *phases;
    const Value *item;
    uint32_t size, wire_size;
    uint16_t status;

    uint8_t failure; // a FailureKind
    bool reused, truncated, gzipped, accepts_cut;
} Element;

struct ResponseList {
    Arena arena;
    NameSet fields;
    VECTOR(Value) elements;
    const Details *last_details;
    size_t body_bytes;
    bool refuses_a_body;
};

ResponseList *response_list_new(NameSet fields) {
    ResponseList *list = MEMORY_NEW(ResponseList);
    list->fields =
        fields & NAME_BIT(NAME_RESPONSE) ? NAMES_OF_RESPONSE : fields & NAMES_OF_RESPONSE;
    list->fields |= NAMES_ALWAYS_KEPT;
    return list;
}

void response_list_free(ResponseList *list) {
    if (!list)
        return;
    arena_free(&list->arena);
    VECTOR_FREE(&list->elements);
    free(list);
}

static Value element_field(const Lazy *lazy, Slice key, Arena *arena) {
    const Element *element = (const Element *)lazy;
    const Details *details = element->details;
    Name name = name_find(key);
    if (element->item && slice_is(key, RESPONSE_ITEM_KEY))
        return *element->item;
    NameSet readable = details->fields;
    // A body that was not JSON is explained by its Content-Type.
    if (readable & NAME_BIT(NAME_BODY))
        readable |= NAME_BIT(NAME_HEADERS);
    if (name >= NAME_RESPONSE || !(readable & NAME_BIT(name)))
        return value_of_kind(VALUE_ABSENT);
    if (name == NAME_REDIRECTS)
        return details->redirects;
    if (name == NAME_COOKIES || name == NAME_CERTIFICATE)
        return name == NAME_COOKIES ? details->cookies : details->certificate;
    if (name == NAME_REQUEST)
        return response_value_field(&(Answer){.transcript = details->request}, name, arena);

    Part response = {.direction = DIRECTION_RECEIVED,
                     .fields = details->headers,
                     .body = {.bytes = {element->body, element->size}, .size = element->size},
                     .wire_size = element->wire_size,
                     .decoded = element->gzipped,
                     .truncated = element->truncated};
    // The values of the other fields point to what a transcript points to, never to it or its
    // parts.
    Transcript transcript = {
        .target = details->url,
        .outcome = {element->status != 0, element->status, details->protocol, {0}},
        .parts = &response,
        .part_count = 1,
        .timing.reused = element->reused,
        .failure.kind = element->failure,
    };
    if (element->phases)
        memcpy(transcript.timing.phases, element->phases, sizeof transcript.timing.phases);
    return response_value_field(
        &(Answer){.transcript = &transcript, .accepts_cut = element->accepts_cut}, name, arena);
}

static bool keeps(const ResponseList *list, Name name) {
    return (list->fields & NAME_BIT(name)) != 0;
}

// All of them, or else the Content-Type that says how to read the body.
static Fields needed_headers(const ResponseList *list, const Part *response) {
    Fields headers = response->fields;
    bool is_decoded = keeps(list, NAME_BODY) || keeps(list, NAME_TEXT);
    if (keeps(list, NAME_HEADERS) || (is_decoded && decode_is_still_encoded(response)))
        return headers;
    for (size_t i = 0; is_decoded && i < headers.count; i++) {
        if (slice_is_caseless(headers.items[i].name, "Content-Type"))
            return (Fields){&headers.items[i], 1};
    }
    return (Fields){0};
}

static Transcript *keep_request(ResponseList *list, const Transcript *transcript) {
    Part request = *transcript_request(transcript);
    const Transcript sent = {
        .verb = transcript->verb, .target = transcript->target, .parts = &request, .part_count = 1};
    Transcript *kept = transcript_compact(&sent, true);
    transcript_release_with(kept, &list->arena);
    // The bytes of a bodyFile are the plan's, and are held once however often they are sent.
    list->body_bytes += part_is_one_file(&request) ? 0 : request.body.bytes.len;
    return kept;
}

static Value keep_field(ResponseList *list, const Answer *answer, Name name) {
    if (!keeps(list, name))
        return value_of_kind(VALUE_ABSENT);
    Arena scratch = {0};
    Value field = value_copy(response_value_field(answer, name, &scratch), &list->arena);
    arena_free(&scratch);
    return field;
}

static const Details *keep_details(ResponseList *list, const Answer *answer) {
    const Transcript *transcript = answer->transcript;
    Slice url = keeps(list, NAME_URL) ? transcript->target : SLICE("");
    Fields headers = needed_headers(list, transcript_response(transcript));
    bool has_hops = keeps(list, NAME_REDIRECTS) && answer->hop_count;
    const Details *last = list->last_details;
    bool same_headers = last && fields_equal(last->headers, headers);
    if (same_headers && slice_equal(last->url, url) &&
        slice_equal(last->protocol, transcript->outcome.protocol) && !has_hops &&
        !last->redirects.len && !(list->fields & NAMES_NEVER_SHARED))
        return last;

    Details *details = ARENA_NEW(&list->arena, Details);
    *details = (Details){
        .fields = list->fields,
        .url = arena_copy(&list->arena, url),
        .protocol = arena_copy(&list->arena, transcript->outcome.protocol),
        .headers = same_headers ? last->headers : fields_copy(headers, &list->arena),
        .redirects = has_hops ? keep_field(list, answer, NAME_REDIRECTS) : value_list(NULL, 0),
        .cookies = keep_field(list, answer, NAME_COOKIES),
        .certificate = keep_field(list, answer, NAME_CERTIFICATE),
        .request = keeps(list, NAME_REQUEST) ? keep_request(list, transcript) : NULL,
    };
    list->last_details = details;
    return details;
}

static const char *keep_body(ResponseList *list, Body body) {
    list->body_bytes += body.bytes.len;
    if (!body.owner || body.bytes.len <= LARGEST_COPIED_BODY)
        return arena_duplicate(&list->arena, body.bytes.data, body.bytes.len);
    blob_release_with(blob_retain(body.owner), &list->arena);
    return body.bytes.data;
}

void response_list_add(ResponseList *list, const Answer *answer, bool sifted) {
    static const LazyType type = {
        .field = element_field, .keys = response_value_keys, .is_response = true};
    static const LazyType with_item = {
        .field = element_field, .keys = response_value_keys_with_item, .is_response = true};
    const Transcript *transcript = answer->transcript;
    const Part *response = transcript_response(transcript);
    Element *element = ARENA_NEW(&list->arena, Element);
    *element = (Element){
        .lazy = {answer->item ? &with_item : &type},
        .item = answer->item,
        .details = keep_details(list, answer),
        .size = (uint32_t)response->body.size,
        .wire_size = (uint32_t)response->wire_size,
        .status = (uint16_t)transcript->outcome.code,

        .failure = (uint8_t)transcript->failure.kind,
        .reused = transcript->timing.reused,
        .truncated = response->truncated,
        .gzipped = response->decoded,
        .accepts_cut = answer->accepts_cut,
    };
    list->refuses_a_body |= response_value_refuses_body(answer);
    if (!sifted && list->fields & NAMES_OF_BODY && transcript->failure.kind == FAILURE_NONE)
        element->body = keep_body(list, response->body);
    if (keeps(list, NAME_DURATION))
        element->phases = ARENA_COPY_ARRAY(&list->arena, transcript->timing.phases, PHASE_COUNT);
    Value value = value_lazy(&element->lazy);
    value.flags = sifted ? VALUE_TESTED : 0;
    VECTOR_PUSH(&list->elements, value);
}

size_t response_list_body_bytes(const ResponseList *list) {
    return list->body_bytes;
}

bool response_list_refuses_a_body(const ResponseList *list) {
    return list->refuses_a_body;
}

int response_list_status(const ResponseList *list, size_t index) {
    return ((const Element *)list->elements.items[index].lazy)->status;
}

Value response_list_value(const ResponseList *list) {
    return value_list(list->elements.items, list->elements.count);
}
