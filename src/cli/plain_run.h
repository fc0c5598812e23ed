// A run as text on standard output.
#pragma once

#include "cli/outputs.h"
#include "record/feed.h"
#include "report/text_report.h"
#include "tui/run_control.h"

// Writes the text as it comes, until the feed is over.
void plain_run_print(Feed *feed, TextReport *text);
// The same, and it reruns what each save changes and writes the reports after each round.
void plain_run_watch(Feed *feed, TextReport *text, RunControl *control, Outputs *outputs);
