#include "kinds/websocket/tunnel.h"

Tunnel tunnel_of(Transfer *transfer, Loop *loop) {
    curl_socket_t socket = CURL_SOCKET_BAD;
    curl_easy_getinfo(transfer->easy, CURLINFO_ACTIVESOCKET, &socket);
    return (Tunnel){.loop = loop,
                    .transfer = transfer,
                    .socket = socket,
                    .result = socket == CURL_SOCKET_BAD ? CURLE_RECV_ERROR : CURLE_OK};
}

size_t tunnel_read(Tunnel *tunnel, void *bytes, size_t room) {
    size_t len = 0;
    CURLcode result = curl_easy_recv(tunnel->transfer->easy, bytes, room, &len);
    if (result == CURLE_OK && len)
        return len;
    if (result != CURLE_AGAIN)
        tunnel->result = result == CURLE_OK ? CURLE_GOT_NOTHING : result;
    return 0;
}

bool tunnel_flush(Tunnel *tunnel) {
    while (tunnel->written < tunnel->out.len) {
        size_t len = 0;
        CURLcode result = curl_easy_send(tunnel->transfer->easy, tunnel->out.data + tunnel->written,
                                         tunnel->out.len - tunnel->written, &len);
        if (result != CURLE_OK && result != CURLE_AGAIN)
            tunnel->result = result;
        if (result != CURLE_OK || !len)
            return false;
        tunnel->written += len;
    }
    buffer_clear(&tunnel->out);
    tunnel->written = 0;
    return true;
}

void tunnel_watch(const Tunnel *tunnel, bool reads, Watcher *watcher) {
    loop_watch(tunnel->loop, tunnel->socket,
               (reads ? LOOP_READ : 0U) | (tunnel->out.len ? LOOP_WRITE : 0U), watcher);
}

Transfer *tunnel_close(Tunnel *tunnel) {
    Transfer *transfer = tunnel->transfer;
    if (tunnel->socket != CURL_SOCKET_BAD)
        loop_watch(tunnel->loop, tunnel->socket, 0, NULL);
    http_disconnect(transfer);
    buffer_free(&tunnel->out);
    tunnel->transfer = NULL;
    return transfer;
}
