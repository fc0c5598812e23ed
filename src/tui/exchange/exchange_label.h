// The parts that name an exchange, in the heading and in the list of exchanges alike.
#pragma once

#include "tui/scene.h"

// Its part in its step: "retried", "hop", "poll 3", "repeat 2/4, retried", or nothing.
void exchange_label_write_part(Buffer *out, const TaskRun *run, KeptTranscript kept);

// Scrubbed. With `withholds`, only its origin: a response may have given the rest.
Slice exchange_label_url(Scene *scene, const Transcript *transcript, bool withholds);
// What follows the origin of a URL.
Slice exchange_label_target(Slice url);
// "200 OK" or "no response", scrubbed.
Slice exchange_label_status(Scene *scene, const Transcript *transcript);
