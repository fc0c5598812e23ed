#include "kinds/websocket/websocket.h"

#include "base/system.h"
#include "base/text.h"
#include "kinds/channel/channel.h"

#include <wslay/wslay.h>

enum {
    WRITE_SIZE = 64 << 10,
    READ_PER_TURN = 256 << 10, // so that a flood holds up no other task
    MAX_UNSENT_PONGS = 1024,   // reading waits there, for a server that pings and never reads
    CLOSING_SECONDS = 1,
    MASKS_AT_ONCE = 64,
};

typedef struct WebSocket {
    Channel channel;
    WebSockets *websockets;
    Tunnel tunnel;
    wslay_event_context_ptr frames; // NULL where the handshake was refused
    Watcher watcher;
    Timer resume, give_up;
    Buffer early;
    size_t early_read;
    size_t allowance; // of bytes to read in this turn
    Buffer message;   // its fragments so far; the ceiling is the step's maxBody
    bool in_control_frame;
    bool is_over;   // the channel has been told of its end, or is gone
    bool is_orphan; // its task has ended
    bool is_pumping;
    bool is_sending, closes_next;
    uint32_t masks[MASKS_AT_ONCE];
    size_t masks_left;
    LIST_ENTRY(WebSocket) closing_link;
} WebSocket;

static ssize_t read_bytes(wslay_event_context_ptr frames, uint8_t *bytes, size_t room,
                          int flags __attribute__((unused)), void *context) {
    WebSocket *websocket = context;
    const Slice early =
        slice_take(slice_skip(buffer_slice(&websocket->early), websocket->early_read), room);
    size_t len = early.len;
    memcpy(bytes, early.data, len);
    websocket->early_read += len;
    if (!len && websocket->allowance)
        len = tunnel_read(&websocket->tunnel, bytes, room);
    websocket->allowance -= len < websocket->allowance ? len : websocket->allowance;
    if (!len)
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
    return len ? (ssize_t)len : -1;
}

// wslay writes a frame in small pieces, which leave together.
static ssize_t gather_bytes(wslay_event_context_ptr frames, const uint8_t *bytes, size_t len,
                            int flags __attribute__((unused)), void *context) {
    Buffer *out = &((WebSocket *)context)->tunnel.out;
    if (out->len >= WRITE_SIZE) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    buffer_append(out, (Slice){(const char *)bytes, len});
    return (ssize_t)len;
}

// Each draw is a system call, so one serves many frames.
static int draw_mask(wslay_event_context_ptr frames __attribute__((unused)), uint8_t *mask,
                     size_t len __attribute__((unused)), void *context) {
    WebSocket *websocket = context;
    if (!websocket->masks_left) {
        random_fill(websocket->masks, sizeof websocket->masks);
        websocket->masks_left = MASKS_AT_ONCE;
    }
    memcpy(mask, &websocket->masks[--websocket->masks_left], sizeof *websocket->masks);
    return 0;
}

static void stop_reading(WebSocket *websocket, uint16_t code) {
    websocket->is_over = true;
    wslay_event_queue_close(websocket->frames, code, NULL, 0);
    wslay_event_shutdown_read(websocket->frames);
}

static void begin_frame(wslay_event_context_ptr frames __attribute__((unused)),
                        const struct wslay_event_on_frame_recv_start_arg *frame, void *context) {
    WebSocket *websocket = context;
    const Buffer *message = &websocket->message;
    websocket->in_control_frame = wslay_is_ctrl_frame(frame->opcode);
    if (websocket->is_over || websocket->in_control_frame ||
        frame->payload_length <= message->ceiling - message->len)
        return;
    stop_reading(websocket, WSLAY_CODE_MESSAGE_TOO_BIG);
    channel_break(&websocket->channel,
                  "a message is over the limit of %zu MiB; raise maxBody in the "
                  "websocket step",
                  message->ceiling >> 20);
}

static void add_payload(wslay_event_context_ptr frames __attribute__((unused)),
                        const struct wslay_event_on_frame_recv_chunk_arg *piece, void *context) {
    WebSocket *websocket = context;
    if (!websocket->is_over && !websocket->in_control_frame)
        buffer_append(&websocket->message, (Slice){(const char *)piece->data, piece->data_length});
}

static const char *close_code_words(uint16_t code) {
    static const char *const words[] = {
        " (normal)",
        " (going away)",
        " (protocol error)",
        " (unsupported data)",
        "",
        " (none given)",
        "",
        " (invalid data)",
        " (policy violation)",
        " (message too big)",
        " (extension needed)",
        " (internal error)",
        " (service restart)",
        " (try again later)",
        " (bad gateway)",
    };
    const size_t index = (size_t)code - WSLAY_CODE_NORMAL_CLOSURE;
    return index < COUNT_OF(words) ? words[index] : "";
}

static void report_close(WebSocket *websocket, Slice payload) {
    const uint16_t code = wslay_event_get_status_code_received(websocket->frames);
    const Slice reason = slice_skip(payload, sizeof code);
    websocket->is_over = true;
    channel_close(&websocket->channel, code, "the server closed it with code %u%s%s%.*s", code,
                  close_code_words(code), reason.len ? ": " : "", SLICE_ARG(reason));
}

static void end_message(wslay_event_context_ptr frames __attribute__((unused)),
                        const struct wslay_event_on_msg_recv_arg *message, void *context) {
    WebSocket *websocket = context;
    if (!websocket->is_over && message->opcode == WSLAY_CONNECTION_CLOSE)
        report_close(websocket, (Slice){(const char *)message->msg, message->msg_length});
    if (websocket->is_over || wslay_is_ctrl_frame(message->opcode))
        return;
    const Part part = {.label =
                           message->opcode == WSLAY_TEXT_FRAME ? SLICE("text") : SLICE("binary"),
                       .body.bytes = buffer_slice(&websocket->message)};
    if (!channel_push(&websocket->channel, &part))
        stop_reading(websocket, WSLAY_CODE_POLICY_VIOLATION);
    buffer_clear(&websocket->message);
}

// Whether all that was queued has left.
static bool write_frames(WebSocket *websocket) {
    while (tunnel_flush(&websocket->tunnel)) {
        // wslay would let a close overtake the message before it.
        if (websocket->closes_next && !wslay_event_want_write(websocket->frames)) {
            websocket->closes_next = false;
            wslay_event_queue_close(websocket->frames, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
        }
        if (!wslay_event_want_write(websocket->frames))
            return true;
        if (wslay_event_send(websocket->frames) != 0)
            memory_exhausted();
    }
    return false;
}

// For an end that no close frame of the server announced.
static void report_end(WebSocket *websocket) {
    websocket->is_over = true;
    const uint16_t sent = wslay_event_get_status_code_sent(websocket->frames);
    if (wslay_event_want_read(websocket->frames))
        channel_close(&websocket->channel,
                      wslay_event_get_close_sent(websocket->frames) ? CLOSE_EXPECTED
                                                                    : CLOSE_DROPPED,
                      "the server dropped the connection%s, with no close frame (code 1006)",
                      websocket->message.len ? " in the middle of a message" : "");
    else if (sent == WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA)
        channel_break(&websocket->channel, "the server sent text that is not UTF-8");
    else if (sent == WSLAY_CODE_MESSAGE_TOO_BIG)
        channel_break(&websocket->channel, "the server began a message of 2 GiB or more");
    else
        channel_break(&websocket->channel, "the server sent a frame that RFC 6455 forbids");
}

static void hang_up(WebSocket *websocket) {
    if (!websocket->tunnel.transfer)
        return;
    timers_cancel(loop_timers(websocket->tunnel.loop), &websocket->resume);
    timers_cancel(loop_timers(websocket->tunnel.loop), &websocket->give_up);
    transfer_free(tunnel_close(&websocket->tunnel));
}

static void free_websocket(WebSocket *websocket) {
    hang_up(websocket);
    if (websocket->is_orphan)
        LIST_REMOVE(websocket, closing_link);
    wslay_event_context_free(websocket->frames);
    buffer_free(&websocket->early);
    buffer_free(&websocket->message);
    free(websocket);
}

static bool can_read(const WebSocket *websocket) {
    return wslay_event_want_read(websocket->frames) &&
           wslay_event_get_queued_msg_count(websocket->frames) < MAX_UNSENT_PONGS;
}

static void read_frames(WebSocket *websocket) {
    websocket->allowance = READ_PER_TURN;
    if (wslay_event_recv(websocket->frames) == WSLAY_ERR_NOMEM)
        memory_exhausted();
}

static void wait_for_more(WebSocket *websocket) {
    tunnel_watch(&websocket->tunnel, can_read(websocket), &websocket->watcher);
    // Where reading stopped short, there may be bytes of which the socket knows nothing.
    if (!websocket->allowance && can_read(websocket))
        timers_set(loop_timers(websocket->tunnel.loop), &websocket->resume, TIMER_SOON);
}

// It may free an orphan.
static void pump(WebSocket *websocket, bool reads) {
    Tunnel *tunnel = &websocket->tunnel;
    websocket->is_pumping = true;
    if (reads && can_read(websocket))
        read_frames(websocket);
    bool is_written = write_frames(websocket);
    while (is_written && websocket->is_sending && !websocket->is_over) {
        websocket->is_sending = false;
        channel_sent(&websocket->channel, SLICE(""));
        is_written = write_frames(websocket);
    }
    // A write can fail before the last messages and the close frame have been read.
    for (bool has_more = tunnel->result; has_more && can_read(websocket);
         has_more = !websocket->allowance)
        read_frames(websocket);
    const bool has_ended = tunnel->result || !wslay_event_want_read(websocket->frames);
    if (has_ended && !websocket->is_over)
        report_end(websocket);
    websocket->is_pumping = false;
    if (!tunnel->result && !(has_ended && is_written))
        wait_for_more(websocket);
    else if (websocket->is_orphan)
        free_websocket(websocket);
    else
        hang_up(websocket);
}

static void on_ready(Watcher *watcher, int socket __attribute__((unused)),
                     unsigned events __attribute__((unused))) {
    pump(CONTAINER_OF(watcher, WebSocket, watcher), true);
}

static void resume(Timer *timer) {
    pump(CONTAINER_OF(timer, WebSocket, resume), true);
}

static void give_up(Timer *timer) {
    free_websocket(CONTAINER_OF(timer, WebSocket, give_up));
}

static void send_message(Channel *channel, const Sending *sending) {
    WebSocket *websocket = CONTAINER_OF(channel, WebSocket, channel);
    if (!sending->is_binary && !text_is_utf8(sending->bytes)) {
        channel_sent(channel,
                     SLICE("a text message must be UTF-8; send other bytes with bodyFile"));
        return;
    }
    const struct wslay_event_msg message = {
        sending->is_binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME,
        (const uint8_t *)sending->bytes.data, sending->bytes.len};
    if (sending->has_message &&
        wslay_event_queue_msg(websocket->frames, &message) == WSLAY_ERR_NOMEM)
        memory_exhausted();
    websocket->is_sending = true;
    websocket->closes_next = sending->ends;
    if (!websocket->is_pumping)
        pump(websocket, false);
}

// The server gets a moment to answer the close frame, and the task does not wait for that.
static void destroy(Channel *channel) {
    WebSocket *websocket = CONTAINER_OF(channel, WebSocket, channel);
    if (!websocket->tunnel.transfer) {
        free_websocket(websocket);
        return;
    }
    websocket->is_over = websocket->is_orphan = true;
    LIST_INSERT_HEAD(&websocket->websockets->closing, websocket, closing_link);
    timers_set(loop_timers(websocket->tunnel.loop), &websocket->give_up,
               clock_now() + CLOSING_SECONDS * SECOND);
    wslay_event_queue_close(websocket->frames, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
    pump(websocket, true);
}

static const ChannelOps operations = {.send = send_message, .destroy = destroy};

void websocket_open(WebSockets *websockets, const Call *call, Tunnel tunnel, Slice early) {
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = read_bytes,
        .send_callback = gather_bytes,
        .genmask_callback = draw_mask,
        .on_frame_recv_start_callback = begin_frame,
        .on_frame_recv_chunk_callback = add_payload,
        .on_msg_recv_callback = end_message,
    };
    WebSocket *websocket = MEMORY_NEW(WebSocket);
    *websocket = (WebSocket){.websockets = websockets,
                             .tunnel = tunnel,
                             .watcher = {on_ready},
                             .resume = {.fire = resume},
                             .give_up = {.fire = give_up},
                             .message.ceiling = call->transcript->max_body};
    if (wslay_event_context_client_init(&websocket->frames, &callbacks, websocket) != 0)
        memory_exhausted();
    // It would allocate for each fragment, however small.
    wslay_event_config_set_no_buffering(websocket->frames, 1);
    buffer_append(&websocket->early, early);
    channel_open(&websocket->channel, &operations, call);
    wait_for_more(websocket);
}

void websocket_open_refused(const Call *call) {
    WebSocket *websocket = MEMORY_NEW(WebSocket);
    channel_open(&websocket->channel, &operations, call);
    channel_close(&websocket->channel, CLOSE_EXPECTED,
                  "the server refused the handshake with status %d",
                  call->transcript->outcome.code);
}

void websockets_end(WebSockets *websockets) {
    for (WebSocket *websocket = LIST_FIRST(&websockets->closing), *next = NULL; websocket;
         websocket = next) {
        next = LIST_NEXT(websocket, closing_link);
        free_websocket(websocket);
    }
}
