// What one task was doing at each moment of the run.
#pragma once

#include "tui/scene.h"

// The phases come first, in the order of Phase.
typedef enum {
    SPAN_LOCAL = PHASE_COUNT, // a call that makes no connection, and so has no phases
    SPAN_NEEDS,
    SPAN_HOLD,
    SPAN_SLOT,
    SPAN_RETRY_PAUSE,
    SPAN_POLL_PAUSE,
    SPAN_WORK,      // between exchanges: rendering, checking, or waiting for a request slot
    SPAN_IN_FLIGHT, // a request that has not ended
    SPAN_COUNT,
} SpanKind;

// It lasts from the end of the one before.
typedef struct {
    Nanos end;
    uint32_t step;
    SpanKind kind;
} Span;

// A zeroed one is ready. Of exchanges that overlap, it shows the one that ended last.
typedef struct Track {
    Nanos start; // of the first span
    VECTOR(Span) spans;
    size_t settled;     // the spans that exchanges made; a last one leads on to the present
    size_t transcripts; // taken in so far
    bool has_local;
} Track;

// A stretch of the run.
typedef struct {
    Nanos from, length;
} Period;

// Costs as much as the exchanges that are new.
void track_follow(Track *track, const Scene *scene, const TaskRun *run);
void track_free(Track *track);

// Fills the pen's room with that period. An exchange shows however short it was.
void track_draw(const Track *track, const TaskRun *run, Pen pen, Period period);
// What took most of the time since the task started: "waiting for first byte".
const char *track_main_words(const Track *track, const TaskRun *run);

void track_draw_span(Pen *pen, SpanKind kind, int width);
// "Waiting for a hold"
const char *track_span_help(SpanKind kind);

// A line for the phases and one for the waits, or one for both if that fits.
int track_legend_height(int width);
void track_draw_legend(Rect area, bool with_local);
