#include "check/response_list.h"

#include "base/vector.h"

// Up to this size a copy takes less memory than the blob around it.
enum { LARGEST_COPIED_BODY = 1024, SCRATCH_WORDS = 64 };

// What is often the same from one response to the next, which then share it.
typedef struct {
    const ResponseList *list;
    Slice protocol, target;
    Fields headers;
    const Value *values; // one for each of the list's `copied` fields
    // With the parts that an Element cannot stand for, and the fields that are read from it.
    const Transcript *transcript;
    NameSet in_transcript;
} Details;

// Enough to make a transcript with one part, from which the kind reads most fields again.
typedef struct {
    Lazy lazy;
    const Details *details;
    const char *body;
    const Nanos *phases;
    const Value *item;
    uint32_t size, wire_size;
    int code;
    uint8_t failure; // a FailureKind
    bool came : 1, reused : 1, truncated : 1, decoded : 1, accepts_cut : 1;
} Element;

struct ResponseList {
    Arena arena;
    const AnswerType *type;
    NameSet fields;
    NameSet copied; // those whose traits do not say what they are made of
    VECTOR(Value) elements;
    const Details *last_details;
    size_t body_bytes;
    bool refuses_a_body;
};

ResponseList *response_list_new(const AnswerType *type, NameSet fields) {
    ResponseList *list = MEMORY_NEW(ResponseList);
    list->type = type;
    list->fields = (fields | names_with(FIELD_IS_SMALL)) & type->names;
    list->copied = list->fields & ~(names_with(FIELD_IS_SMALL) | names_with(FIELD_IS_CONTENT) |
                                    names_with(FIELD_IS_HEADERS) | names_with(FIELD_IS_TARGET) |
                                    names_with(FIELD_IS_SENT) | names_with(FIELD_IS_DURATION));
    return list;
}

void response_list_free(ResponseList *list) {
    if (!list)
        return;
    arena_free(&list->arena);
    VECTOR_FREE(&list->elements);
    free(list);
}

static bool keeps(const ResponseList *list, FieldTrait trait) {
    return list->fields & names_with(trait);
}

static CallOutcome outcome_of(const Element *element) {
    return (CallOutcome){element->came, element->code, .protocol = element->details->protocol};
}

static Value element_field(const Lazy *lazy, Slice key, Arena *arena) {
    const Element *element = (const Element *)lazy;
    const Details *details = element->details;
    const ResponseList *list = details->list;
    const Name name = name_find(key);
    if (element->item && slice_is(key, ANSWER_ITEM_KEY))
        return *element->item;
    // A body that was not JSON is explained by its headers.
    if (!(list->fields & NAME_BIT(name)) &&
        !(name_has(name, FIELD_IS_HEADERS) && keeps(list, FIELD_IS_JSON)))
        return (Value){0};
    if (list->copied & NAME_BIT(name))
        return details->values[__builtin_popcountll(list->copied & (NAME_BIT(name) - 1))];
    Answer answer = {list->type, details->transcript, .accepts_cut = element->accepts_cut};
    if (details->in_transcript & NAME_BIT(name))
        return answer_field(&answer, name, arena);
    Part part = {DIRECTION_RECEIVED,
                 .decoded = element->decoded,
                 .truncated = element->truncated,
                 .fields = details->headers,
                 .body = {.bytes = {element->body, element->size}, .size = element->size},
                 .wire_size = element->wire_size};
    Transcript transcript = {.target = details->target,
                             .outcome = outcome_of(element),
                             .failure.kind = element->failure,
                             .timing.reused = element->reused,
                             .parts = &part,
                             .part_count = 1};
    if (element->phases)
        memcpy(transcript.timing.phases, element->phases, sizeof transcript.timing.phases);
    answer.transcript = &transcript;
    return answer_field(&answer, name, arena);
}

static Value element_keys(const Lazy *lazy, Arena *arena) {
    const Element *element = (const Element *)lazy;
    return answer_type_keys(element->details->list->type, element->item != NULL, arena);
}

// Its label, if any, only says under which name its JSON is read.
static bool is_just_the_body(const Part *part) {
    return !part->label.len || name_has(name_find(part->label), FIELD_IS_JSON);
}

// Whether one such part is all that it received.
static bool fits_element(const Transcript *transcript) {
    size_t received = 0;
    for (size_t i = 0; i < transcript->part_count; i++)
        if (transcript->parts[i].direction == DIRECTION_RECEIVED &&
            (received++ || !is_just_the_body(&transcript->parts[i])))
            return false;
    return true;
}

static void keep_transcript(ResponseList *list, const Transcript *transcript, bool is_whole,
                            bool with_content, Details *details) {
    Part request = *transcript_request(transcript);
    const Transcript sent = {
        .verb = transcript->verb, .target = transcript->target, .parts = &request, .part_count = 1};
    const bool with_bodies = with_content || keeps(list, FIELD_IS_SENT);
    Transcript *kept = transcript_compact(is_whole ? transcript : &sent, with_bodies);
    transcript_release_with(kept, &list->arena);
    // The bytes of a bodyFile are the plan's, and are held once however often they are sent.
    if (with_bodies)
        list->body_bytes +=
            transcript_body_bytes(kept) - (part_is_one_file(&request) ? request.body.bytes.len : 0);
    details->transcript = kept;
    details->in_transcript = is_whole ? list->fields : names_with(FIELD_IS_SENT);
}

// Values that hold nothing, as `redirects` mostly does, are shared with the last response.
static const Value *copy_fields(ResponseList *list, const Answer *answer, const Value *last) {
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    Value values[NAME_RESPONSE];
    size_t count = 0;
    for (NameSet rest = list->copied; rest; rest &= rest - 1, count++) {
        const Value value = answer_field(answer, names_first(rest), &scratch);
        const bool is_empty =
            value.kind == VALUE_NIL ||
            ((value.kind == VALUE_LIST || value.kind == VALUE_OBJECT) && !value.len);
        if (last && !(is_empty && last[count].kind == value.kind && !last[count].len))
            last = NULL;
        values[count] = value_copy(value, &list->arena);
    }
    arena_free(&scratch);
    return last ? last : ARENA_COPY_ARRAY(&list->arena, values, count);
}

static Fields needed_headers(const ResponseList *list, const Part *response) {
    if (keeps(list, FIELD_IS_HEADERS))
        return response->fields;
    return keeps(list, FIELD_IS_CONTENT) && list->type->content_fields
               ? list->type->content_fields(response)
               : (Fields){0};
}

static const Details *keep_details(ResponseList *list, const Answer *answer, bool with_content) {
    static const Details none = {0};
    const Transcript *transcript = answer->transcript;
    const Details *last = list->last_details ? list->last_details : &none;
    const Slice target = keeps(list, FIELD_IS_TARGET) ? transcript->target : SLICE("");
    const Fields headers = needed_headers(list, transcript_response(transcript));
    const Value *values = list->copied ? copy_fields(list, answer, last->values) : NULL;
    const bool same_headers = fields_equal(last->headers, headers);
    const bool is_whole = !fits_element(transcript);
    const bool needs_transcript = is_whole || keeps(list, FIELD_IS_SENT);
    if (last->list && same_headers && values == last->values && !needs_transcript &&
        !last->transcript && slice_equal(last->target, target) &&
        slice_equal(last->protocol, transcript->outcome.protocol))
        return last;
    Details *details = ARENA_NEW(&list->arena, Details);
    *details = (Details){list, arena_copy(&list->arena, transcript->outcome.protocol),
                         arena_copy(&list->arena, target),
                         same_headers ? last->headers : fields_copy(headers, &list->arena),
                         .values = values};
    if (needs_transcript)
        keep_transcript(list, transcript, is_whole, with_content, details);
    return list->last_details = details;
}

static const char *keep_body(ResponseList *list, Body body) {
    list->body_bytes += body.bytes.len;
    if (!body.owner || body.bytes.len <= LARGEST_COPIED_BODY)
        return arena_duplicate(&list->arena, body.bytes.data, body.bytes.len);
    blob_release_with(blob_retain(body.owner), &list->arena);
    return body.bytes.data;
}

void response_list_add(ResponseList *list, const Answer *answer, bool is_tested) {
    static const LazyType type = {element_field, element_keys, .is_response = true};
    const Transcript *transcript = answer->transcript;
    const Part *response = transcript_response(transcript);
    const bool with_content =
        !is_tested && keeps(list, FIELD_IS_CONTENT) && transcript->failure.kind == FAILURE_NONE;
    Element *element = ARENA_NEW(&list->arena, Element);
    *element = (Element){
        .lazy = {&type},
        .item = answer->item,
        .details = keep_details(list, answer, with_content),
        .size = (uint32_t)response->body.size,
        .wire_size = (uint32_t)response->wire_size,
        .code = transcript->outcome.code,
        .failure = (uint8_t)transcript->failure.kind,
        .came = transcript->outcome.came,
        .reused = transcript->timing.reused,
        .truncated = response->truncated,
        .decoded = response->decoded,
        .accepts_cut = answer->accepts_cut,
    };
    list->refuses_a_body |= answer_refuses_body(answer);
    if (with_content && fits_element(transcript))
        element->body = keep_body(list, response->body);
    if (keeps(list, FIELD_IS_DURATION))
        element->phases = ARENA_COPY_ARRAY(&list->arena, transcript->timing.phases, PHASE_COUNT);
    Value value = value_lazy(&element->lazy);
    value.flags = is_tested ? VALUE_TESTED : 0;
    VECTOR_PUSH(&list->elements, value);
}

size_t response_list_body_bytes(const ResponseList *list) {
    return list->body_bytes;
}

bool response_list_refuses_a_body(const ResponseList *list) {
    return list->refuses_a_body;
}

CallOutcome response_list_outcome(const ResponseList *list, size_t index) {
    return outcome_of((const Element *)list->elements.items[index].lazy);
}

Value response_list_value(const ResponseList *list) {
    return value_list(list->elements.items, list->elements.count);
}
