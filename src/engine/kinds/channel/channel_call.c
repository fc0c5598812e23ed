#include "kinds/channel/channel_call.h"

#include "plan/format/section.h"
#include "plan/load/step_list.h"

static void report_unknown(const Entry *name, const Step *step) {
    const Frame *frame = name->site.source->load->frame;
    Suggestion suggestion = {.typed = name->text};
    if (site_may_suggest(&name->site, (size_t)(step - frame->steps)))
        for (const Step *earlier = frame->steps; earlier < step; earlier++)
            if (earlier->details->opens.len)
                suggestion_offer(&suggestion, earlier->details->opens);
    const char *hint = site_suggest(&name->site, &suggestion);
    site_error(&name->site, "no earlier step of this %s opens \"%.*s\"%s",
               frame->is_in_undo ? "undo" : "task", SLICE_ARG(name->text),
               *hint ? hint : "; give the step that connects an open key with that name");
}

Step *channel_call_find_opener(const Entry *name, const Step *step) {
    if (!name->valid)
        return NULL;
    Step *opener = step_list_find_opener(name->site.source->load, step, name->text);
    if (!opener)
        report_unknown(name, step);
    else if (step->mode == STEP_PARALLEL)
        site_error(&name->site, "a channel's messages go one after another; repeat it with count, "
                                "over or while, and not in parallel or with for");
    return step->mode == STEP_PARALLEL ? NULL : opener;
}

bool channel_call_start(ChannelCall *running, Loop *loop, Call *call, Slice name, Nanos until) {
    call->running = running;
    running->call = call;
    running->loop = loop;
    running->channel = channel_find(call, name);
    if (!running->channel) {
        channel_call_end(
            running, FAILURE_TRANSFER,
            arena_format(&call->transcript->arena,
                         "the step that opens %.*s was skipped; give this step a when too",
                         SLICE_ARG(name)));
        return false;
    }
    running->channel->waiter = &running->waiter;
    timers_set(loop_timers(loop), &running->timer, until);
    return true;
}

void channel_call_end(ChannelCall *running, FailureKind failure, Slice words) {
    Transcript *transcript = running->call->transcript;
    timers_cancel(loop_timers(running->loop), &running->timer);
    if (running->channel)
        running->channel->waiter = NULL;
    transcript->timing.phases[PHASE_TOTAL] = clock_now() - transcript->timing.started;
    transcript->outcome.came = failure == FAILURE_NONE;
    transcript->failure = (Failure){failure, running->activity, words};
    running->call->ended(running->call);
}

void channel_call_end_closed(ChannelCall *running, Slice when) {
    const Channel *channel = running->channel;
    channel_call_end(running, channel->is_broken ? FAILURE_TRANSFER : FAILURE_UNMET,
                     arena_format(&running->call->transcript->arena, "%.*s %s%.*s: %.*s",
                                  SLICE_ARG(channel->resource.name),
                                  channel->is_broken ? "is broken" : "closed ",
                                  SLICE_ARG(channel->is_broken ? SLICE("") : when),
                                  SLICE_ARG(channel->reason)));
}
