#include "cli/watch.h"

#include "plan/load/folder.h"

#include <limits.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

// A save is several events. An editor that moves the old file away first gets longer.
enum { QUIET_MS = 10, QUIET_AFTER_REMOVAL_MS = 150, MAX_QUIET_WAITS = 50 };

enum {
    REMOVALS = IN_DELETE | IN_MOVED_FROM | IN_DELETE_SELF | IN_MOVE_SELF,
    EVENTS = REMOVALS | IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE,
};

struct Watch {
    int inotify;
    Wakeup missed; // a change between a load and watch_set
    Wakeup either;
    // To the path of each input, from its folder's watch and its name. A folder of plans is there
    // with an empty name.
    Table paths;
};

Watch *watch_new(void) {
    int inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify < 0)
        return NULL;
    Watch *watch = MEMORY_NEW(Watch);
    *watch = (Watch){inotify, wakeup_open(), .either = {epoll_create1(EPOLL_CLOEXEC)}};
    struct epoll_event readable = {.events = EPOLLIN};
    epoll_ctl(watch->either.descriptor, EPOLL_CTL_ADD, inotify, &readable);
    epoll_ctl(watch->either.descriptor, EPOLL_CTL_ADD, watch->missed.descriptor, &readable);
    return watch;
}

void watch_free(Watch *watch) {
    if (!watch)
        return;
    close(watch->inotify);
    wakeup_close(watch->missed);
    wakeup_close(watch->either);
    table_free(&watch->paths);
    free(watch);
}

struct timespec watch_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

static Slice key_of(int folder, Slice name, Arena *arena) {
    return arena_format(arena, "%d/%.*s", folder, SLICE_ARG(name));
}

static bool add_name(Watch *watch, Slice folder, Slice name) {
    Arena *arena = &watch->paths.arena;
    int descriptor = inotify_add_watch(
        watch->inotify, folder.len ? arena_copy(arena, folder).data : ".", EVENTS | IN_ONLYDIR);
    Slice key = key_of(descriptor, name, arena);
    if (descriptor >= 0 && !table_find(&watch->paths, key))
        table_add(&watch->paths, key)->constant = file_join(arena, folder, name).data;
    return descriptor >= 0;
}

// Where its folder is gone too, it waits for that.
static void add_path(Watch *watch, Slice path) {
    while (!add_name(watch, file_directory(path), file_name(path)) && file_name(path).len &&
           file_directory(path).len)
        path = file_directory(path);
}

static bool is_after(struct timespec a, struct timespec b) {
    return a.tv_sec > b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec > b.tv_nsec);
}

static void add_input(Watch *watch, Slice path, struct timespec read_at) {
    add_path(watch, path);
    char target[PATH_MAX];
    struct stat status;
    if (!realpath(path.data, target) || stat(target, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode))
        add_name(watch, path, SLICE(""));
    else
        add_path(watch, slice_of(target));
    if (S_ISREG(status.st_mode) && is_after(status.st_ctim, read_at) &&
        !is_after(status.st_ctim, watch_now()))
        wakeup_signal(watch->missed);
}

void watch_set(Watch *watch, Inputs inputs, struct timespec read_at) {
    table_free(&watch->paths);
    for (size_t i = 0; i < inputs.count; i++)
        add_input(watch, inputs.items[i], read_at);
}

Wakeup watch_wakeup(const Watch *watch) {
    return watch->either;
}

static bool may_be_plan(Slice path, uint32_t mask) {
    return !slice_starts_with(file_name(path), SLICE(".")) &&
           (mask & IN_ISDIR || folder_may_hold_plan(path));
}

// A new file is still empty, and its close will tell. A new link has no close.
static bool is_whole(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_nlink > 1);
}

static bool concerns_an_input(const Watch *watch, const struct inotify_event *event, Arena *arena) {
    Slice name = event->len ? slice_of(event->name) : SLICE("");
    const TableSlot *input = table_find(&watch->paths, key_of(event->wd, name, arena));
    const TableSlot *folder = table_find(&watch->paths, key_of(event->wd, SLICE(""), arena));
    Slice path = input    ? slice_of(input->constant)
                 : folder ? file_join(arena, slice_of(folder->constant), name)
                          : SLICE("");
    if (!input && !(folder && may_be_plan(path, event->mask)))
        return event->mask & (IN_Q_OVERFLOW | IN_DELETE_SELF | IN_MOVE_SELF);
    return !(event->mask & IN_CREATE) || is_whole(path.data);
}

// Returns the kind of the last one that concerns an input, or 0.
static uint32_t read_events(const Watch *watch) {
    uint32_t last = 0;
    Arena arena = {0};
    _Alignas(struct inotify_event) char events[8192];
    for (ssize_t size; (size = read(watch->inotify, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            last = concerns_an_input(watch, event, &arena) ? event->mask : last;
            at += sizeof *event + event->len;
        }
    }
    arena_free(&arena);
    return last;
}

bool watch_take_change(Watch *watch) {
    bool was_missed = wakeup_clear(watch->missed);
    uint32_t last = read_events(watch);
    for (int waits = 0; last && waits < MAX_QUIET_WAITS; waits++) {
        if (!wakeup_wait(watch->either, last & REMOVALS ? QUIET_AFTER_REMOVAL_MS : QUIET_MS))
            break;
        uint32_t next = read_events(watch);
        last = next ? next : last;
    }
    return last || was_missed;
}
