// What `send` and `receive` have in common: each names a channel, and waits on it until a deadline.
#pragma once

#include "kinds/channel/channel.h"

// The earlier step that opens the channel which the entry names. NULL where that, or the step's
// mode, is at fault, which is reported.
Step *channel_call_find_opener(const Entry *name, const Step *step);

// The first member of a call's `running`.
typedef struct {
    ChannelWaiter waiter;
    Timer timer;
    Activity activity;
    Call *call;
    Loop *loop;
    Channel *channel;
} ChannelCall;

// Set `waiter`, `timer` and `activity` first. The timer fires at `until`. False where there is no
// such channel, and the call has then ended.
bool channel_call_start(ChannelCall *running, Loop *loop, Call *call, Slice name, Nanos until);
// The words are in the transcript's arena, or static.
void channel_call_end(ChannelCall *running, FailureKind failure, Slice words);
// Ends it because its channel has closed or broken. `when` follows the word "closed".
void channel_call_end_closed(ChannelCall *running, Slice when);
