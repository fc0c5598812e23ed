// The parts that name an exchange, in the heading and in the list of exchanges alike.
#pragma once

#include "tui/scene.h"

// Its part in its step: "retried", "hop", "poll 3", "repeat 2/4, retried", or nothing.
void summary_write_role(Buffer *out, const TaskRun *run, KeptTranscript kept);

// Scrubbed. With `withholds`, only its origin: a response may have given the rest.
Slice summary_target(Scene *scene, const Transcript *transcript, bool withholds);
// What follows the origin of a URL.
Slice summary_without_origin(Slice url);
// "200 OK" or "no response", scrubbed.
Slice summary_outcome(Scene *scene, const Transcript *transcript);

// The two lines above an exchange: whose it is, and what it asked and got.

enum { HEADING_HEIGHT = 2 };

void summary_draw_heading(Scene *scene, const Focus *focus, Rect area, bool withholds);

// An exchange's phases under its panes, each with a bar.

// Takes one row off the bottom of `area`, or two where it is narrow.
void summary_draw_timing(Scene *scene, const Transcript *transcript, Rect *area);

// What stands where there is nothing to show, and says why.

// For a task that has no exchange.
void summary_draw_no_exchange(Scene *scene, uint32_t task, Rect area);
// For bodies that may hold a secret that is not known yet.
void summary_draw_withheld(Rect area);
