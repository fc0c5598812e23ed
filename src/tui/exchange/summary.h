// An exchange in a line or two: its title, outcome and timing, or why there is none.
#pragma once

#include "tui/scene.h"

enum { HEADING_HEIGHT = 2 };

// Its role in its step: "retried", "redirect hop", "poll 3", "repeat 2/4, retried", or nothing.
void summary_write_role(Buffer *out, const TaskRun *run, KeptTranscript kept);
// Scrubbed. With `withholds`, at most a URL's origin: a response may have given the rest.
Slice summary_target(Scene *scene, const Transcript *transcript, bool withholds);
// What follows the origin of a URL, and the whole of any other target.
Slice summary_without_origin(Slice target);
// "200 OK", "no response" or "ok", scrubbed.
void summary_print_outcome(Printer *printer, const Transcript *transcript);
Slice summary_outcome(Scene *scene, const Transcript *transcript);
enum { SUMMARY_CODE_SIZE = 3 };
// The code among those words, for a search. Empty where they have none.
Slice summary_code(const Transcript *transcript, char digits[SUMMARY_CODE_SIZE]);
// A code that came by a protocol is a status, and any other an exit code.
Role summary_outcome_role(const Transcript *transcript);

// In a column: "200 OK" where that is wide, and else "200" or "---".
void summary_draw_outcome(Scene *scene, Pen *column, const Transcript *transcript, bool is_wide);
// "212 B", "1.5 KiB"
void summary_write_size(Buffer *out, size_t size);

// Whose it is, and its title and outcome.
void summary_draw_heading(Scene *scene, const Focus *focus, Rect area, bool withholds);
// Its phases, each with a bar. It takes one row off the bottom, or two where the area is narrow.
void summary_draw_timing(Scene *scene, const Transcript *transcript, Rect *area);
// For a call in flight: its phase, its time so far and the time to its deadline. For a poll: the
// time until it gives up. Each takes a row off the bottom.
void summary_draw_live(Scene *scene, const Focus *focus, Rect *area);
void summary_draw_no_exchange(Scene *scene, uint32_t task, Rect area);
// For bodies that may hold a secret that is not known yet.
void summary_draw_withheld(Rect area);
