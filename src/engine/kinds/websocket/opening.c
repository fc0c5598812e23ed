#include "kinds/websocket/opening.h"

#include "kinds/http/cookie_jar.h"
#include "kinds/websocket/handshake.h"
#include "kinds/websocket/response_reader.h"
#include "kinds/websocket/websocket.h"

enum { READ_SIZE = 16 << 10 };

// It lives in the transcript's arena.
typedef struct {
    Takeover takeover;
    WebSockets *websockets;
    Call *call;
    Tunnel tunnel; // with no transfer until libcurl has connected
    Watcher watcher;
    Timer deadline;
    ResponseReader reader;
} Opening;

static void finish(Opening *opening) {
    Call *call = opening->call;
    timers_cancel(loop_timers(opening->tunnel.loop), &opening->deadline);
    buffer_free(&opening->reader.line);
    call->running = NULL;
    if (call->jar)
        cookie_jar_store(call->jar, call->transcript);
    call->ended(call);
}

static void abandon(Opening *opening, FailureKind kind) {
    Transfer *transfer = tunnel_close(&opening->tunnel);
    transfer_abandon(transfer, kind);
    transfer_free(transfer);
    finish(opening);
}

static void hit_deadline(Timer *timer) {
    abandon(CONTAINER_OF(timer, Opening, deadline), FAILURE_DEADLINE);
}

static void end_upgraded(Opening *opening, Slice early) {
    Transcript *transcript = opening->call->transcript;
    transfer_describe_upgrade(opening->tunnel.transfer);
    const Slice fault = handshake_fault(transcript);
    if (fault.len) {
        transcript->failure = (Failure){FAILURE_TRANSFER, ACTIVITY_READING, fault};
        transfer_free(tunnel_close(&opening->tunnel));
    } else {
        websocket_open(opening->websockets, opening->call, opening->tunnel, early);
    }
    finish(opening);
}

// With another response, or with none.
static void end_unopened(Opening *opening) {
    Transcript *transcript = opening->call->transcript;
    const ReadingStage stage = opening->reader.stage;
    const CURLcode lost = opening->tunnel.result;
    const bool is_whole =
        stage == READING_DONE || (stage == READING_BODY_TO_CLOSE && lost == CURLE_GOT_NOTHING);
    Transfer *transfer = tunnel_close(&opening->tunnel);
    transfer_conclude(transfer, is_whole ? CURLE_OK : CURLE_RECV_ERROR);
    transfer_free(transfer);
    if (stage == READING_BAD_CHUNK)
        transcript->failure.words = SLICE("the body's chunked encoding is malformed");
    if (is_whole)
        websocket_open_refused(opening->call);
    finish(opening);
}

static void pump(Opening *opening) {
    Tunnel *tunnel = &opening->tunnel;
    Transfer *transfer = tunnel->transfer;
    char bytes[READ_SIZE];
    Slice rest = {0};
    tunnel_flush(tunnel);
    for (size_t len = 0; response_reader_wants_more(&opening->reader) &&
                         clock_now() < opening->call->deadline &&
                         (len = tunnel_read(tunnel, bytes, sizeof bytes)) > 0;) {
        if (!transfer->attempt.reached.first_byte)
            transfer_note_answer(transfer);
        rest = response_reader_add(&opening->reader, &transfer->incoming, (Slice){bytes, len});
    }
    if (opening->reader.stage == READING_DONE &&
        transfer->incoming.state.status == INCOMING_SWITCHING_PROTOCOLS)
        end_upgraded(opening, rest);
    else if (tunnel->result || !response_reader_wants_more(&opening->reader))
        end_unopened(opening);
    else
        tunnel_watch(tunnel, true, &opening->watcher);
}

static void on_ready(Watcher *watcher, int socket __attribute__((unused)),
                     unsigned events __attribute__((unused))) {
    pump(CONTAINER_OF(watcher, Opening, watcher));
}

static void on_connected(Takeover *takeover, Transfer *transfer) {
    Opening *opening = CONTAINER_OF(takeover, Opening, takeover);
    opening->tunnel = tunnel_of(transfer, opening->websockets->loop);
    timers_set(loop_timers(opening->tunnel.loop), &opening->deadline, opening->call->deadline);
    handshake_write(opening->call->transcript, &opening->tunnel.out);
    pump(opening);
}

void opening_start(void *websockets, Call *call) {
    Opening *opening = ARENA_NEW(&call->transcript->arena, Opening);
    *opening = (Opening){{on_connected},
                         websockets,
                         call,
                         .watcher = {on_ready},
                         .deadline = {.fire = hit_deadline}};
    http_connect(opening->websockets->http, call, &opening->takeover);
}

void opening_cancel(void *websockets, Call *call) {
    const Transfer *transfer = call->running;
    Opening *opening = CONTAINER_OF(transfer->takeover, Opening, takeover);
    if (opening->tunnel.transfer)
        abandon(opening, FAILURE_CANCELLED);
    else
        http_cancel(((WebSockets *)websockets)->http, call);
}
