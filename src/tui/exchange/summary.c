#include "tui/exchange/summary.h"

#include "report/text_report.h"
#include "report/transcript_text.h"

static void write_call(Buffer *out, const TaskRun *run, KeptTranscript kept) {
    const StepResult *result = scene_step_result(run, kept.step);
    if (!result && run->details->progress.step != kept.step)
        return;
    StepMode mode = result ? result->mode : run->details->progress.mode;
    uint32_t calls = result ? result->calls : run->details->progress.planned;
    if (mode == STEP_SINGLE)
        return;
    buffer_format(out, "%s %u", mode == STEP_POLL ? "poll" : "repeat", kept.transcript->call + 1);
    if (calls)
        buffer_format(out, "/%u", calls);
}

void summary_write_role(Buffer *out, const TaskRun *run, KeptTranscript kept) {
    if (kept.transcript->role == ROLE_RENEWAL) {
        buffer_append_text(out, "renewal");
        return;
    }
    size_t start = out->len;
    write_call(out, run, kept);
    if (kept.transcript->role == ROLE_FINAL)
        return;
    buffer_append_text(out, out->len > start ? ", " : "");
    buffer_append_text(out, kept.transcript->role == ROLE_REDIRECT
                                ? "redirect hop"
                                : transcript_role_name(kept.transcript->role));
}

// 0 for a target that is no URL.
static size_t origin_size(Slice target) {
    Slice rest = target, scheme = slice_split(&rest, ':');
    if (slice_contains(scheme, SLICE(" ")) || !slice_starts_with(rest, SLICE("//")))
        return 0;
    size_t size = scheme.len + strlen("://");
    while (size < target.len && !ascii_is_one_of(target.data[size], "/?"))
        size++;
    return size;
}

Slice summary_without_origin(Slice target) {
    size_t origin = origin_size(target);
    return origin && origin == target.len ? SLICE("/") : slice_skip(target, origin);
}

Slice summary_target(Scene *scene, const Transcript *transcript, bool withholds) {
    Printer *printer = scene_printer(scene);
    Slice url = transcript->target;
    url.len = withholds ? origin_size(url) : url.len;
    printer_url(printer, url);
    printer_words(printer, !withholds ? "" : url.len ? "/…" : "…");
    return scene_printed(scene);
}

void summary_print_outcome(Printer *printer, const Transcript *transcript) {
    const CallOutcome outcome = transcript->outcome;
    if (!outcome.came)
        printer_words(printer, transcript->timing.connects ? "no response" : "unfinished");
    else if (outcome.code == 0 && !outcome.reason.len && !outcome.protocol.len)
        printer_words(printer, "ok");
    else
        transcript_text_print_status(printer, transcript);
}

Slice summary_outcome(Scene *scene, const Transcript *transcript) {
    summary_print_outcome(scene_printer(scene), transcript);
    return scene_printed(scene);
}

Slice summary_code(const Transcript *transcript, char digits[SUMMARY_CODE_SIZE]) {
    const CallOutcome outcome = transcript->outcome;
    size_t start = SUMMARY_CODE_SIZE;
    for (int rest = outcome.code;
         start > 0 && (rest || (start == SUMMARY_CODE_SIZE && outcome.protocol.len)); rest /= 10)
        digits[--start] = (char)('0' + rest % 10);
    return (Slice){digits + start, outcome.came ? SUMMARY_CODE_SIZE - start : 0};
}

Role summary_outcome_role(const Transcript *transcript) {
    int code = transcript->outcome.code;
    if (!transcript->outcome.came)
        return ROLE_FAILED;
    if (!slice_starts_with(transcript->outcome.protocol, SLICE("HTTP")))
        return code || transcript->failure.kind != FAILURE_NONE ? ROLE_FAILED : ROLE_PASSED;
    return code >= 500   ? ROLE_FAILED
           : code >= 400 ? ROLE_ERRORED
           : code >= 300 ? ROLE_ACCENT
                         : ROLE_PASSED;
}

void summary_draw_outcome(Scene *scene, Pen *column, const Transcript *transcript, bool is_wide) {
    Slice words =
        transcript->outcome.came || is_wide ? summary_outcome(scene, transcript) : SLICE("---");
    // The 1 of "1 row" would read as a code.
    const bool is_count = transcript->outcome.came && !transcript->outcome.protocol.len &&
                          !transcript->outcome.code && transcript->failure.kind == FAILURE_NONE;
    pen_text(column, summary_outcome_role(transcript),
             is_wide    ? words
             : is_count ? SLICE("ok")
                        : slice_split(&words, ' '));
}

void summary_write_size(Buffer *out, size_t size) {
    enum { KIB = 1 << 10, MIB = 1 << 20 };
    if (size < KIB)
        buffer_format(out, "%zu B", size);
    else if (size < MIB)
        buffer_format(out, "%.1f KiB", (double)size / KIB);
    else
        buffer_format(out, "%.1f MiB", (double)size / MIB);
}

enum { GAP = 2 };

static Pen pen_within_margins(const Scene *scene, Rect area, int row) {
    Pen pen = scene_pen(scene, area, row);
    pen_skip(&pen, 1);
    pen_last_column(&pen, 1);
    return pen;
}

// Against the end of the line, and over at most two thirds of it.
static void draw_right(Pen *pen, Role role, Slice text) {
    int most = pen_room(pen) * 2 / 3, width = cell_width(text, most);
    Pen column = pen_last_column(pen, width < most ? width : most);
    pen_text(&column, role, text);
    pen_last_column(pen, text.len ? GAP : 0);
}

static void draw_position(Scene *scene, const Focus *focus, Pen *pen) {
    Buffer words = {0};
    buffer_format(&words, "exchange %zu/%zu", focus->index + 1,
                  scene->record->runs[focus->task].details->transcripts.count + focus->is_live);
    draw_right(pen, ROLE_MUTED, buffer_slice(&words));
    buffer_clear(&words);
    summary_write_role(&words, &scene->record->runs[focus->task],
                       (KeptTranscript){focus->step, focus->transcript});
    draw_right(pen, ROLE_ACCENT, buffer_slice(&words));
    buffer_free(&words);
}

static void draw_owner(Scene *scene, const Focus *focus, Pen pen) {
    const GraphTask *task = &scene->record->graph->tasks[focus->task];
    State state =
        focus->result ? focus->result->state : task_list_state(&scene->tasks, focus->task);
    if (focus->transcript && !focus->is_unsent)
        draw_position(scene, focus, &pen);
    pen_state(&pen, state);
    pen_skip(&pen, 1);
    Printer *printer = scene_printer(scene);
    if (focus->count)
        text_report_print_step(printer, task, focus->step);
    else
        printer_text(printer, task->name);
    Pen name = pen;
    pen_last_column(&name, GAP + (int)strlen(state_name(state)));
    pen_name(&name, ROLE_HEADING, scene_printed(scene));
    pen_skip(&pen, name.x - pen.x + GAP);
    bool has_run = scene->record->runs[focus->task].now.cause != CAUSE_NOT_RUN;
    pen_words(&pen, role_of_state(state), has_run ? state_name(state) : "not run");
    if (focus->result && scene->record->runs[focus->task].now.state == STATE_RUNNING)
        pen_words(&pen, role_of_state(STATE_RUNNING), ", task still running");
    if (scene->record->runs[focus->task].is_stale)
        pen_words(&pen, ROLE_ERRORED, ", before the plan changed");
}

static void draw_title(Scene *scene, const Focus *focus, Pen pen, bool withholds) {
    const Transcript *transcript = focus->transcript;
    if (focus->is_unsent)
        draw_right(&pen, ROLE_ERRORED, SLICE("not sent yet"));
    else if (focus->is_live && !transcript->outcome.came)
        draw_right(&pen, ROLE_RUNNING, SLICE("in flight"));
    else
        draw_right(&pen, summary_outcome_role(transcript), summary_outcome(scene, transcript));
    Slice url = summary_target(scene, transcript, withholds);
    if (transcript->outcome.protocol.len) {
        pen.end += pen_room(&pen) > 0; // one space parts the protocol from the status
        draw_right(&pen, ROLE_MUTED, transcript->outcome.protocol);
    }
    pen_text(&pen, ROLE_HEADING, transcript->verb);
    pen_skip(&pen, 1);
    pen_text(&pen, ROLE_TEXT, url);
}

void summary_draw_heading(Scene *scene, const Focus *focus, Rect area, bool withholds) {
    draw_owner(scene, focus, pen_within_margins(scene, area, 0));
    if (focus->transcript)
        draw_title(scene, focus, pen_within_margins(scene, area, 1), withholds);
}

enum { ONE_LINE_WIDTH = 120, MAX_BARS_WIDTH = 40, BAR_SLACK = 2 };

// The text output's line in parts.
typedef struct {
    Slice lengths[PHASE_COUNT]; // "0.2ms", "n/a"
    int width;                  // of those with their names
    Slice remark;               // "(new connection)"
} TimingWords;

static TimingWords split_words(Slice line) {
    TimingWords words = {.remark = line};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        slice_split(&words.remark, ' ');
        words.lengths[phase] = slice_split(&words.remark, ' ');
        words.remark = slice_skip(words.remark, 1);
    }
    words.width = (int)(line.len - words.remark.len);
    return words;
}

static void draw_bar(Pen *pen, Phase phase, Nanos length, Nanos total, int width) {
    PhaseParts alone = {0};
    alone.lengths[phase] = length;
    if (length > 0 && width > 0) {
        phase_bar_draw(pen, &alone, total, width);
        pen_skip(pen, 1);
    }
}

// The total has no bar: the others are drawn as shares of it.
static void draw_phases(Pen *pen, const TimingWords *words, const Timing *timing, int spare) {
    for (Phase phase = 0; phase < PHASE_TOTAL; phase++)
        spare -= timing->phases[phase] > 0 ? BAR_SLACK : 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Nanos length = timing->phases[phase];
        pen_format(pen, ROLE_MUTED, "%s ", phase_name(phase));
        if (phase != PHASE_TOTAL)
            draw_bar(pen, phase, length, timing->phases[PHASE_TOTAL],
                     spare < MAX_BARS_WIDTH ? spare : MAX_BARS_WIDTH);
        pen_text(pen, length == PHASE_NOT_APPLICABLE ? ROLE_MUTED : ROLE_TEXT,
                 words->lengths[phase]);
        pen_skip(pen, 2);
    }
}

void summary_draw_timing(Scene *scene, const Transcript *transcript, Rect *area) {
    if (!transcript->timing.connects) {
        Pen pen = pen_at(rect_take_bottom(area, 1), 0);
        pen_words(&pen, ROLE_HEADING, " timing  ");
        pen_words(&pen, ROLE_MUTED, "total ");
        pen_duration(&pen, ROLE_TEXT, transcript->timing.phases[PHASE_TOTAL]);
        return;
    }
    transcript_text_print_timing(scene_printer(scene), transcript);
    TimingWords words = split_words(scene_printed(scene));
    bool hit_deadline = transcript->failure.kind == FAILURE_DEADLINE;
    bool is_one_line = area->width >= ONE_LINE_WIDTH + (hit_deadline ? MAX_BARS_WIDTH : 0);
    Rect lines = rect_take_bottom(area, is_one_line ? 1 : 2);
    Pen first = pen_at(lines, 0), second = pen_at(lines, 1);
    pen_words(&first, ROLE_HEADING, " timing  ");
    pen_skip(&second, 1);
    Pen *phases = is_one_line ? &first : &second;
    int taken = words.width + (is_one_line ? (int)words.remark.len : 0);
    draw_phases(phases, &words, &transcript->timing, pen_room(phases) - taken);
    pen_text(&first, hit_deadline ? ROLE_ERRORED : ROLE_MUTED, words.remark);
}

// A deadline this far off stands for none.
#define NO_DEADLINE (NANOS_NEVER / 2)

static void draw_time_left(const Scene *scene, Pen *pen, const char *words, Nanos deadline) {
    if (deadline >= NO_DEADLINE)
        return;
    pen_words(pen, ROLE_MUTED, words);
    pen_duration(pen, ROLE_ERRORED, deadline > scene->now ? deadline - scene->now : 0);
}

void summary_draw_live(Scene *scene, const Focus *focus, Rect *area) {
    const Progress *progress = &scene->record->runs[focus->task].details->progress;
    if (focus->poll) {
        Pen pen = pen_at(rect_take_bottom(area, 1), 0);
        pen_words(&pen, ROLE_HEADING, " poll    ");
        pen_words(&pen, ROLE_RUNNING, "until does not hold yet");
        draw_time_left(scene, &pen, "  gives up in ", focus->poll->deadline);
    }
    if (!focus->is_live)
        return;
    const Timing *timing = &focus->transcript->timing;
    Pen pen = pen_at(rect_take_bottom(area, 1), 0);
    pen_words(&pen, ROLE_HEADING, " now     ");
    pen_words(&pen, ROLE_RUNNING, activity_words(progress->activity));
    pen_skip(&pen, GAP);
    pen_duration(&pen, ROLE_TEXT, scene->now > timing->started ? scene->now - timing->started : 0);
    pen_words(&pen, ROLE_MUTED, " so far");
    draw_time_left(scene, &pen, "  deadline in ", timing->deadline);
}

static void print_needs(Printer *printer, const Record *record, const GraphTask *waiter) {
    enum { MAX_NAMED = 3 };
    uint32_t count = 0;
    for (uint32_t i = 0; i < waiter->need_count; i++) {
        uint32_t need = waiter->needs[i].task;
        if (state_is_final(record->runs[need].now.state) || ++count > MAX_NAMED)
            continue;
        printer_words(printer, count > 1 ? ", " : "");
        printer_text(printer, record->graph->tasks[need].name);
    }
    if (count > MAX_NAMED)
        buffer_format(printer->out, " and %u more", count - MAX_NAMED);
    printer_words(printer, count ? " to end" : "its turn");
}

static void print_wait(Printer *printer, const Record *record, uint32_t task) {
    TaskChange now = record->runs[task].now;
    printer_words(printer, "Nothing has been sent yet: it waits for ");
    if (record->runs[task].is_held_back) {
        printer_words(printer, "c, R or quit, so that a rerun finds its data");
    } else if (now.wait == WAIT_SLOT) {
        printer_words(printer, "a free job slot");
    } else if (now.wait == WAIT_HOLD) {
        printer_words(printer, "the hold ");
        printer_text(printer, record->graph->holds[now.subject]);
    } else {
        print_needs(printer, record, &record->graph->tasks[task]);
    }
}

static void print_progress(Printer *printer, Progress progress) {
    printer_words(printer, "No exchange has ended yet");
    if (progress.doing == DOING_REQUEST)
        buffer_format(printer->out, ": it is %s", activity_words(progress.activity));
    else if (progress.doing == DOING_QUEUED)
        printer_words(printer, ": it waits for a request slot");
}

void summary_draw_no_exchange(Scene *scene, uint32_t task, Rect area) {
    const TaskRun *run = &scene->record->runs[task];
    Printer *printer = scene_printer(scene);
    if (scene->record->graph->tasks[task].is_join) {
        printer_words(printer, "Each row has its own exchanges: select one in the graph");
    } else if (run->now.state == STATE_WAITING) {
        print_wait(printer, scene->record, task);
    } else if (run->now.state == STATE_RUNNING) {
        print_progress(printer, run->details->progress);
    } else if (run->now.cause == CAUSE_UNFINISHED) {
        printer_words(printer, "The log ends before this task did, so what it sent is not known");
    } else {
        printer_words(printer, "Nothing was sent: ");
        text_report_print_cause(printer, scene->record->graph, run->now);
    }
    printer_words(printer, ".");
    Pen pen = scene_pen(scene, area, 0);
    pen_skip(&pen, 3);
    pen_text(&pen, ROLE_TEXT, scene_printed(scene));
}

void summary_draw_withheld(Rect area) {
    static const char *const lines[] = {
        "Held back until the task ends",
        "It may have got a secret that is not",
        "known yet, so bodies and values stay",
        "hidden. S shows them now.",
    };
    for (int row = 0; row < (int)COUNT_OF(lines); row++) {
        Pen pen = pen_at(area, row);
        pen_words(&pen, row ? ROLE_MUTED : ROLE_HEADING, lines[row]);
    }
}
