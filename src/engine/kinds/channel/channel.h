// What a step with `open: NAME` leaves open: messages wait in it for `receive`, and `send` goes
// through it. Its kind embeds it in a struct of its own. Only the task's worker touches it, without
// the lock.
#pragma once

#include "plan/step_kind.h"

// The most that may wait for a `receive`.
enum { CHANNEL_MAX_MESSAGES = 100000, CHANNEL_MAX_BYTES = 64 << 20 };

// A message's fields are its `headers`, but for these, which give the names in their comments.
#define MESSAGE_EVENT SLICE(":event")   // event
#define MESSAGE_ID SLICE(":id")         // id
#define MESSAGE_METHOD SLICE(":method") // method
#define MESSAGE_TARGET SLICE(":path")   // path and query, from "/hook?a=1"

// How a channel closed. Every kind uses WebSocket's close codes for that.
enum {
    CLOSE_EXPECTED = 0, // a step caused it, or has seen it already, as with a refused handshake
    CLOSE_NORMAL = 1000,
    CLOSE_NO_CODE = 1005,
    CLOSE_DROPPED = 1006,
    CLOSE_ERROR = 1011,
};

static inline bool close_code_is_normal(int code) {
    return code == CLOSE_NORMAL || code == CLOSE_NO_CODE;
}

typedef struct Channel Channel;

// What a `send` step gives. The bytes are valid only within `send`.
typedef struct {
    Slice bytes;
    bool has_message; // false for `end: true` alone
    bool is_binary;   // from `bodyFile`; else from `json` or `body`
    bool ends;        // nothing more will be sent: a half-close, or a close frame
} Sending;

typedef struct {
    // NULL unless the kind `can_send`. It calls channel_sent once all is written, or channel_close,
    // and may do so at once. One is under way at a time, and none after `ends` or a close.
    void (*send)(Channel *channel, const Sending *sending);
    // As the task ends, whether or not it was closed: hangs up without blocking, and frees the
    // kind's struct. It calls no channel_ function.
    void (*destroy)(Channel *channel);
} ChannelOps;

typedef struct Message {
    struct Message *prev, *next;
    Part part; // its `at` is on clock_now()
    size_t size;
} Message;

// The step that waits on a channel.
typedef struct ChannelWaiter {
    // A message came, one was sent, or the channel closed.
    void (*changed)(struct ChannelWaiter *waiter);
} ChannelWaiter;

// A kind reads and writes none of this.
struct Channel {
    TaskResource resource;
    const ChannelOps *ops;
    Message *backlog;
    size_t count, bytes; // of the backlog
    ChannelWaiter *waiter;
    bool is_sending, has_ended_sending;
    bool is_closed, is_broken;
    int close_code;
    Slice reason, refusal;
    Arena arena;
};

// Gives the channel to the call's task, under the name in `call->opens`. Call it once connected,
// before the first push and before `call->ended`; the channel must not use the call or its
// transcript after that. One that an earlier attempt of the step opened is destroyed.
void channel_open(Channel *channel, const ChannelOps *ops, const Call *call);

// Copies the part's `label`, `fields` and `body.bytes`. False where the channel is closed, or this
// message broke it by passing the limits: the kind should then stop reading.
bool channel_push(Channel *channel, const Part *message);

// No more will come. What has come can still be received; a step that wants more fails with these
// words, such as "the server closed it with code 1001 (going away)". Only the first close counts.
// Unless its code is normal or expected, the task errors if no step reads it.
__attribute__((format(printf, 3, 4))) void channel_close(Channel *channel, int code,
                                                         const char *format, ...);
// As a close, but something was lost or unreadable, such as a message over the step's `max_body`.
// Every later `receive` and `send` errors, and so does the task if it has none.
__attribute__((format(printf, 2, 3))) void channel_break(Channel *channel, const char *format, ...);

// Ends a `send`. With a `refusal`, such as a misspelt field, its step errors with those words.
void channel_sent(Channel *channel, Slice refusal);

// The rest is for `send` and `receive`.

// `name` is the `opens` of the step that opened it. NULL where that step was skipped.
Channel *channel_find(const Call *call, Slice name);
// A step judges how the channel closed, so the end of the task does not.
void channel_mark_close_read(Channel *channel);
// Takes a message out of the backlog, and frees it.
void channel_remove(Channel *channel, Message *message);
