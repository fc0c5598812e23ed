#include "tui/exchange/exchange_label.h"

#include "report/exchange_text.h"

static void write_call(Buffer *out, const TaskRun *run, KeptTranscript kept) {
    const StepResult *result = scene_step_result(run, kept.step);
    if (!result && run->progress.step != kept.step)
        return;
    StepMode mode = result ? result->mode : run->progress.mode;
    uint32_t calls = result ? result->calls : run->progress.planned;
    if (mode == STEP_SINGLE)
        return;
    buffer_format(out, "%s %u", mode == STEP_POLL ? "poll" : "repeat", kept.transcript->call + 1);
    if (calls)
        buffer_format(out, "/%u", calls);
}

void exchange_label_write_part(Buffer *out, const TaskRun *run, KeptTranscript kept) {
    size_t start = out->len;
    write_call(out, run, kept);
    if (kept.transcript->role == ROLE_FINAL)
        return;
    buffer_append_text(out, out->len > start ? ", " : "");
    buffer_append_text(out, kept.transcript->role == ROLE_RETRIED ? "retried" : "redirect hop");
}

Slice exchange_label_target(Slice url) {
    Slice rest = slice_skip(url, slice_find(url, SLICE("//")) + 2);
    return slice_skip(rest, slice_find(rest, SLICE("/")));
}

Slice exchange_label_url(Scene *scene, const Transcript *transcript, bool withholds) {
    Printer *printer = scene_printer(scene);
    Slice url = transcript->target;
    url.len -= withholds ? exchange_label_target(url).len : 0;
    printer_url(printer, url);
    printer_words(printer, withholds ? "/…" : "");
    return scene_printed(scene);
}

Slice exchange_label_status(Scene *scene, const Transcript *transcript) {
    if (transcript->outcome.code == 0)
        return SLICE("no response");
    exchange_text_print_status(scene_printer(scene), transcript);
    return scene_printed(scene);
}
