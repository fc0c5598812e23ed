#include "kinds/channel/channel.h"

#include <pthread.h>
#include <sys/resource.h>
#include <utlist.h>

static const char channel_type;

static void tell_waiter(const Channel *channel) {
    if (channel->waiter)
        channel->waiter->changed(channel->waiter);
}

void channel_remove(Channel *channel, Message *message) {
    DL_DELETE(channel->backlog, message);
    channel->count--;
    channel->bytes -= message->size;
    free(message);
}

static void destroy(TaskResource *resource) {
    Channel *channel = CONTAINER_OF(resource, Channel, resource);
    for (Message *message = channel->backlog, *next = NULL; message; message = next) {
        next = message->next;
        free(message);
    }
    arena_free(&channel->arena);
    *channel = (Channel){.ops = channel->ops, .is_closed = true};
    channel->ops->destroy(channel);
}

// Each call of a flow opens a channel of its own, so a name is known by its address.
Channel *channel_find(const Call *call, Slice name) {
    for (TaskResource *resource = *call->resources; resource; resource = resource->next)
        if (resource->type == &channel_type && resource->name.data == name.data)
            return CONTAINER_OF(resource, Channel, resource);
    return NULL;
}

// A channel holds no request slot, so --jobs does not bound how many sockets are open.
static void allow_more_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void channel_open(Channel *channel, const ChannelOps *ops, const Call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allow_more_descriptors);
    Channel *earlier = channel_find(call, call->opens);
    if (earlier)
        call_drop(call, &earlier->resource);
    *channel = (Channel){.resource = {.type = &channel_type, .name = call->opens, .close = destroy},
                         .ops = ops};
    call_keep(call, &channel->resource);
}

__attribute__((format(printf, 4, 0))) static void end(Channel *channel, bool is_broken, int code,
                                                      const char *format, va_list arguments) {
    if (channel->is_closed)
        return;
    channel->is_closed = true;
    channel->is_broken = is_broken;
    channel->reason = arena_vformat(&channel->arena, format, arguments);
    channel->close_code = code;
    if (code != CLOSE_EXPECTED && !close_code_is_normal(code)) {
        channel->resource.fault =
            arena_format(&channel->arena, "the channel %.*s %s, and no step read that: %.*s",
                         SLICE_ARG(channel->resource.name),
                         is_broken ? "broke" : "ended with an error", SLICE_ARG(channel->reason));
        channel->resource.has_unseen_fault = true;
    }
    tell_waiter(channel);
}

void channel_mark_close_read(Channel *channel) {
    channel->resource.has_unseen_fault = false;
}

void channel_close(Channel *channel, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end(channel, false, code, format, arguments);
    va_end(arguments);
}

void channel_break(Channel *channel, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end(channel, true, CLOSE_ERROR, format, arguments);
    va_end(arguments);
}

static Slice copy_to(char **next, Slice text) {
    const Slice copy = {*next, text.len};
    if (text.len)
        memcpy(*next, text.data, text.len);
    *next += text.len;
    return copy;
}

// One allocation holds the message, its fields and all their text.
static Message *message_new(const Part *from, size_t size) {
    const size_t count = from->fields.count;
    Message *message = memory_alloc(sizeof *message + size);
    Field *fields = (Field *)(message + 1);
    char *next = (char *)(fields + count);
    for (size_t i = 0; i < count; i++) {
        fields[i].name = copy_to(&next, from->fields.items[i].name);
        fields[i].value = copy_to(&next, from->fields.items[i].value);
    }
    *message = (Message){.part = {.direction = DIRECTION_RECEIVED,
                                  .has_body = true,
                                  .at = clock_now(),
                                  .fields = {fields, count},
                                  .body.size = from->body.bytes.len,
                                  .wire_size = from->body.bytes.len},
                         .size = size};
    message->part.label = copy_to(&next, from->label);
    message->part.body.bytes = copy_to(&next, from->body.bytes);
    return message;
}

bool channel_push(Channel *channel, const Part *message) {
    size_t size = message->label.len + message->body.bytes.len;
    for (size_t i = 0; i < message->fields.count; i++)
        size +=
            sizeof(Field) + message->fields.items[i].name.len + message->fields.items[i].value.len;
    if (channel->count == CHANNEL_MAX_MESSAGES || channel->bytes + size > CHANNEL_MAX_BYTES)
        channel_break(channel, "the messages that no step has received passed the limit of 100,000 "
                               "or 64 MiB; receive them sooner, or ask the server for fewer");
    if (channel->is_closed)
        return false;
    Message *copy = message_new(message, size);
    DL_APPEND(channel->backlog, copy);
    channel->count++;
    channel->bytes += size;
    tell_waiter(channel);
    return true;
}

void channel_sent(Channel *channel, Slice refusal) {
    channel->is_sending = false;
    channel->refusal = refusal.len ? arena_copy(&channel->arena, refusal) : refusal;
    tell_waiter(channel);
}
