#include "report/call_times.h"

#include "record/figures.h"
#include "record/phase_parts.h"

#include <math.h>

enum { MAX_LISTED = 400, MAX_BINS = 40 };

void call_times_note(CallTimes *times, uint32_t step, const Transcript *transcript) {
    const Timing *timing = &transcript->timing;
    PhaseParts parts = {0};
    phase_parts_add(&parts, transcript);
    if (!timing->connects && timing->phases[PHASE_TOTAL] > 0)
        parts.lengths[PHASE_TOTAL] = timing->phases[PHASE_TOTAL];
    CallTime time = {.started = timing->started,
                     .step = step,
                     .code = (int16_t)transcript->outcome.code,
                     .role = (uint8_t)transcript->role,
                     .connects = timing->connects,
                     .is_answered = figures_is_answered(transcript),
                     .has_failed = transcript->failure.kind != FAILURE_NONE};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        time.parts[phase] = (float)parts.lengths[phase];
    VECTOR_PUSH(times, time);
}

static int compare_calls(const void *left, const void *right) {
    const CallTime *a = left;
    const CallTime *b = right;
    if (a->step != b->step)
        return a->step > b->step ? 1 : -1;
    return (a->started > b->started) - (a->started < b->started);
}

void call_times_sort(CallTimes *times) {
    if (times->count > 1)
        qsort(times->items, times->count, sizeof(CallTime), compare_calls);
}

// The place of the first call of that step or of a later one.
static size_t start_of(const CallTimes *times, uint32_t step) {
    size_t low = 0, high = times->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (times->items[middle].step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double total_of(const CallTime *time) {
    double total = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        total += time->parts[phase];
    return total;
}

// A damaged log may hold any time.
static Nanos to_nanos(double length) {
    return (Nanos)fmin(length, (double)(NANOS_NEVER / 2));
}

// A call with no connection has one length, and any other has one for each phase.
static void add_time(JsonNode object, const CallTime *time) {
    json_tree_duration(object, "atMs", time->started > 0 ? time->started : 0);
    JsonNode lengths = json_tree_list(object, "ms");
    for (Phase phase = time->connects ? 0 : PHASE_TOTAL; phase < PHASE_COUNT; phase++)
        json_tree_duration(lengths, NULL, to_nanos(time->parts[phase]));
    if (time->code > 0)
        json_tree_count(object, "code", (uint64_t)time->code);
    if (time->role != ROLE_FINAL)
        json_tree_word(object, "role", transcript_role_name((TranscriptRole)time->role));
    if (time->has_failed)
        json_tree_boolean(object, "broke", true);
}

void call_times_add_list(JsonNode object, const CallTimes *times, uint32_t step) {
    const size_t start = start_of(times, step), end = start_of(times, step + 1);
    const size_t stride = (end - start + MAX_LISTED - 1) / MAX_LISTED;
    if (stride > 1)
        json_tree_count(object, "stride", stride);
    JsonNode list = json_tree_list(object, "times");
    for (size_t first = start; first < end; first += stride) {
        const CallTime *slowest = &times->items[first];
        for (size_t i = first + 1; i < first + stride && i < end; i++)
            slowest = total_of(&times->items[i]) > total_of(slowest) ? &times->items[i] : slowest;
        add_time(json_tree_object(list, NULL), slowest);
    }
}

static bool is_response(const CallTime *time) {
    return time->role == ROLE_FINAL && time->is_answered;
}

// The report counts in microseconds, and a ratio needs a time above 0.
static double binned_time(const CallTime *time) {
    return fmax(total_of(time), MICROSECOND);
}

void call_times_add_histogram(JsonNode object, const CallTimes *times, uint32_t step) {
    const size_t start = start_of(times, step), end = start_of(times, step + 1);
    double least = INFINITY, most = 0;
    size_t count = 0;
    for (size_t i = start; i < end; i++) {
        if (!is_response(&times->items[i]))
            continue;
        least = fmin(least, binned_time(&times->items[i]));
        most = fmax(most, binned_time(&times->items[i]));
        count++;
    }
    if (count == 0)
        return;
    most = fmax(most, least + MICROSECOND);
    const double bins = fmin(ceil(2 * sqrt((double)count)), MAX_BINS);
    const double bin_width = fmax(log(most / least), 1e-9) / bins;
    uint32_t counts[MAX_BINS] = {0};
    for (size_t i = start; i < end; i++) {
        const double bin = log(binned_time(&times->items[i]) / least) / bin_width;
        if (is_response(&times->items[i]))
            counts[(size_t)fmin(bin, bins - 1)]++;
    }
    JsonNode histogram = json_tree_object(object, "histogram");
    json_tree_duration(histogram, "fromMs", to_nanos(least));
    json_tree_duration(histogram, "toMs", to_nanos(most));
    JsonNode list = json_tree_list(histogram, "counts");
    for (size_t i = 0; i < (size_t)bins; i++)
        json_tree_count(list, NULL, counts[i]);
}
