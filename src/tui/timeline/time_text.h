// Where the time went, in words.
#pragma once

#include "tui/timeline/critical_path.h"
#include "tui/timeline/track.h"

#define TIME_TEXT_CRITICAL_MARK cell_symbol("◆", "*")

// Why the run took as long as it did. `tracks` has one for each task.
void time_text_print_run(Printer *printer, const Scene *scene, const CriticalPath *path,
                         Track *tracks);
// "waited 12.0ms for tasks, 300ms for a hold; ran 1.2s, 3 exchanges"
void time_text_print_task(Printer *printer, const Scene *scene, const TaskRun *run);
