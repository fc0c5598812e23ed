// The channel of an http step with `open`. The step's call ends at the response's headers, and a
// call of the stream's own takes its place in the transfer.
#pragma once

#include "plan/step_kind.h"

// The note on a response whose body went to a channel.
#define NOTE_STREAM SLICE("open")

// Whether it is that of an http step with `open`.
static inline bool open_stream_is_wanted(const Call *call) {
    return call->opens.len && transcript_is_http(call->transcript);
}

// `call` has the response's headers. Returns the stream's own call, which the stream cancels
// through `cancel` if its task ends first.
Call *open_stream_begin(const Call *call, void *client, void (*cancel)(void *client, Call *call));
// For that call. False where reading must stop.
bool open_stream_feed(Call *own, Slice bytes);

// Leaves a closed channel for a call that has ended with no stream.
void open_stream_refuse(const Call *call);
// Hangs up on what an earlier attempt of the step opened, which cannot be done within libcurl.
void open_stream_forget(const Call *call);
