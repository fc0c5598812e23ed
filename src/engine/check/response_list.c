#include "check/response_list.h"

#include "base/vector.h"
#include "record/listed_status.h"

// Up to this size a copy takes less memory than the blob around it.
enum { LARGEST_COPIED_BODY = 1024, SCRATCH_WORDS = 64, RECENT_ELEMENTS = 8 };

// Doubling would leave its copies on the heap. So many times get a mapping of their own, which
// takes no memory until it is written.
enum { FEW_TIMES = 4096, MAPPED_TIMES = 10 << 20 };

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
// Responses that differ only in their `ttfb` and `total` share one.
typedef struct {
    Lazy lazy;
    const Details *details;
    const char *body;
    const Nanos *phases;
    const Value *item;
    uint32_t size, wire_size;
    int code;
    uint8_t failure; // a FailureKind
    union {
        struct {
            bool came : 1, reused : 1, truncated : 1, decoded : 1, accepts_cut : 1, is_tested : 1,
                is_answered : 1;
        };
        uint8_t flags;
    };
} Element;

// Responses in a row that share an element.
typedef struct {
    uint32_t first, element;
} Streak;

// One for each response, in nanoseconds, or IN_ELEMENT.
typedef VECTOR(uint32_t) Times;

#define IN_ELEMENT UINT32_MAX

struct ResponseList {
    Arena arena;
    const AnswerType *type;
    NameSet fields;
    NameSet copied; // those whose traits do not say what they are made of
    Times totals, ttfbs;
    VECTOR(Streak) streaks;
    VECTOR(Value) values; // of the responses, unless it is packed
    VECTOR(const Element *) elements;
    uint32_t recent[RECENT_ELEMENTS]; // those that may be shared, the last used first
    size_t recent_count;
    bool is_packed, drops_sizes;
    bool drops_phases; // but the total, so `ttfbs` is empty
    Nanos first_start, last_end;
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

ResponseList *response_list_new_packed(const AnswerType *type, NameSet fields, bool reads_phases) {
    ResponseList *list = response_list_new(type, fields);
    const NameSet brief = names_with(FIELD_IS_CODE) | names_with(FIELD_IS_DURATION);
    list->is_packed = true;
    list->drops_sizes = !(fields & ~brief);
    list->drops_phases = list->drops_sizes && !reads_phases;
    if (list->drops_sizes)
        list->fields &= brief;
    return list;
}

void response_list_free(ResponseList *list) {
    if (!list)
        return;
    arena_free(&list->arena);
    VECTOR_FREE(&list->elements);
    VECTOR_FREE(&list->totals);
    VECTOR_FREE(&list->ttfbs);
    VECTOR_FREE(&list->streaks);
    VECTOR_FREE(&list->values);
    free(list);
}

static bool keeps(const ResponseList *list, FieldTrait trait) {
    return list->fields & names_with(trait);
}

static CallOutcome outcome_of(const Element *element) {
    return (CallOutcome){element->came, element->code, .protocol = element->details->protocol};
}

static Nanos time_of(const Element *element, Phase phase, uint32_t own) {
    return own == IN_ELEMENT ? element->phases[phase] : own;
}

static Value element_field(const Lazy *lazy, uint32_t index, Slice key, Arena *arena) {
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
    if (element->phases) {
        Nanos *phases = transcript.timing.phases;
        memcpy(phases, element->phases, sizeof transcript.timing.phases);
        if (!list->drops_phases)
            phases[PHASE_TTFB] = time_of(element, PHASE_TTFB, list->ttfbs.items[index]);
        phases[PHASE_TOTAL] = time_of(element, PHASE_TOTAL, list->totals.items[index]);
    }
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

static bool is_alike(const Element *a, const Element *b) {
    return a->code == b->code && a->details == b->details && a->size == b->size &&
           a->wire_size == b->wire_size && a->flags == b->flags && a->failure == b->failure &&
           (!a->phases || memcmp(a->phases, b->phases, sizeof(Nanos[PHASE_COUNT])) == 0);
}

// Returns its place among the elements.
static uint32_t keep_element(ResponseList *list, Element element) {
    const bool may_share = !element.body && !element.item;
    for (size_t i = 0; may_share && i < list->recent_count; i++) {
        const uint32_t place = list->recent[i];
        const Element *other = list->elements.items[place];
        if (!other->phases == !element.phases && is_alike(other, &element)) {
            memmove(list->recent + 1, list->recent, i * sizeof *list->recent);
            return list->recent[0] = place;
        }
    }
    if (element.phases)
        element.phases = ARENA_COPY_ARRAY(&list->arena, element.phases, PHASE_COUNT);
    VECTOR_PUSH(&list->elements, ARENA_COPY_ARRAY(&list->arena, &element, 1));
    const uint32_t place = (uint32_t)list->elements.count - 1;
    if (may_share) {
        memmove(list->recent + 1, list->recent, (RECENT_ELEMENTS - 1) * sizeof *list->recent);
        list->recent[0] = place;
        list->recent_count += list->recent_count < RECENT_ELEMENTS;
    }
    return place;
}

// Moves a time to the list, and returns whether it fits there. The phases of most calls are equal
// once it has gone.
static bool take_time(const ResponseList *list, Times *times, Nanos *time) {
    const bool fits = *time >= 0 && *time < IN_ELEMENT;
    if (list->is_packed && times->count == FEW_TIMES)
        VECTOR_RESERVE(times, MAPPED_TIMES);
    VECTOR_PUSH(times, fits ? (uint32_t)*time : IN_ELEMENT);
    if (fits)
        *time = 0;
    return fits;
}

static void note_span(ResponseList *list, const Timing *timing) {
    const Nanos end = timing->started + timing->phases[PHASE_TOTAL];
    if (list->totals.count == 0 || timing->started < list->first_start)
        list->first_start = timing->started;
    if (list->totals.count == 0 || end > list->last_end)
        list->last_end = end;
}

void response_list_add(ResponseList *list, const Answer *answer, bool is_tested) {
    static const LazyType type = {
        .keys = element_keys, .is_response = true, .field_at = element_field};
    const Transcript *transcript = answer->transcript;
    const Part *response = transcript_response(transcript);
    const bool with_content =
        !is_tested && keeps(list, FIELD_IS_CONTENT) && transcript->failure.kind == FAILURE_NONE;
    Nanos phases[PHASE_COUNT];
    memcpy(phases, transcript->timing.phases, sizeof phases);
    note_span(list, &transcript->timing);
    const size_t index = list->totals.count;
    const bool total_fits = take_time(list, &list->totals, &phases[PHASE_TOTAL]);
    if (!list->drops_phases)
        take_time(list, &list->ttfbs, &phases[PHASE_TTFB]);
    for (Phase phase = 0; list->drops_phases && phase < PHASE_COUNT; phase++)
        if (phase != PHASE_TOTAL)
            phases[phase] = PHASE_NOT_APPLICABLE;
    Element element = {
        .lazy = {&type},
        .item = answer->item,
        .details = keep_details(list, answer, with_content),
        .phases = keeps(list, FIELD_IS_DURATION) || !total_fits ? phases : NULL,
        .size = list->drops_sizes ? 0 : (uint32_t)response->body.size,
        .wire_size = list->drops_sizes ? 0 : (uint32_t)response->wire_size,
        .code = transcript->outcome.code,
        .failure = (uint8_t)transcript->failure.kind,
    };
    element.came = transcript->outcome.came;
    element.reused = transcript->timing.reused;
    element.truncated = response->truncated;
    element.decoded = response->decoded;
    element.accepts_cut = answer->accepts_cut;
    element.is_tested = is_tested;
    element.is_answered = figures_is_answered(transcript);
    list->refuses_a_body |= answer_refuses_body(answer);
    if (with_content && fits_element(transcript))
        element.body = keep_body(list, response->body);
    const uint32_t place = keep_element(list, element);
    if (index == 0 || list->streaks.items[list->streaks.count - 1].element != place)
        VECTOR_PUSH(&list->streaks, (Streak){(uint32_t)index, place});
    if (!list->is_packed)
        VECTOR_PUSH(&list->values, response_list_at(list, index));
}

size_t response_list_count(const ResponseList *list) {
    return list->totals.count;
}

static const Element *element_at(const ResponseList *list, size_t index) {
    const Streak *streak = list->streaks.items;
    for (size_t count = list->streaks.count; count > 1; count -= count / 2)
        if (streak[count / 2].first <= index)
            streak += count / 2;
    return list->elements.items[streak->element];
}

Figures response_list_figures(const ResponseList *list) {
    Nanos *times = MEMORY_ARRAY(Nanos, list->totals.count);
    size_t count = 0;
    for (size_t i = 0; i < list->totals.count; i++)
        if (element_at(list, i)->is_answered)
            times[count++] = time_of(element_at(list, i), PHASE_TOTAL, list->totals.items[i]);
    const Latency latency = latency_measure(times, count, list->totals.count - count);
    free(times);
    return (Figures){latency, .span = list->last_end - list->first_start};
}

size_t response_list_body_bytes(const ResponseList *list) {
    return list->body_bytes;
}

bool response_list_refuses_a_body(const ResponseList *list) {
    return list->refuses_a_body;
}

uint16_t response_list_status(const ResponseList *list, size_t index) {
    const Element *element = element_at(list, index);
    if (!element->is_answered)
        return LISTED_NO_RESPONSE;
    if (list->type->names & names_with(FIELD_IS_CODE))
        return element->code ? (uint16_t)element->code : LISTED_ZERO;
    return element->failure == FAILURE_NONE ? LISTED_OK : LISTED_ERROR;
}

CallOutcome response_list_outcome(const ResponseList *list, size_t index) {
    return outcome_of(element_at(list, index));
}

Value response_list_at(const ResponseList *list, size_t index) {
    const Element *element = element_at(list, index);
    Value value = value_lazy(&element->lazy);
    value.len = (uint32_t)index;
    value.flags = element->is_tested ? VALUE_TESTED : 0;
    return value;
}

Value response_list_lend(const ResponseList *list, Arena *arena) {
    if (!list->is_packed)
        return response_list_value(list);
    Value *items = arena_alloc(arena, list->totals.count * sizeof *items);
    for (size_t i = 0; i < list->totals.count; i++)
        items[i] = response_list_at(list, i);
    Value lent = value_list(items, list->totals.count);
    lent.flags = VALUE_SCRATCH;
    return lent;
}

Value response_list_value(const ResponseList *list) {
    return value_list(list->values.items, list->values.count);
}
