#include "kinds/exec/keeper.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// The launch's words follow it. One with none asks for a stop.
typedef struct {
    uint32_t size, argument_count, is_background;
} Order;

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(KEEPER_STREAMS * sizeof(int))];
} StreamsMessage;

// In the keeper. It is a fork of a process with threads, so it must not allocate or take a lock.

enum { VERO_SOCKET = KEEPER_STREAMS, KILL_INTERVAL_MS = 10 };

typedef struct {
    int nothing;  // /dev/null
    int children; // readable when one has ended
    char **inherited;
    char *text;
    char **words;
} Keeping;

static pid_t parent_of(int processes, const char *id) {
    char path[32], stat[256];
    if (!ascii_is_digit(id[0]) || strlen(id) > sizeof path - sizeof "/stat")
        return 0;
    memcpy(stpcpy(path, id), "/stat", sizeof "/stat");
    int file = openat(processes, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t size = read(file, stat, sizeof stat);
    close(file);
    // "12 (any name) S 11 …"
    Slice rest = slice_after_last((Slice){stat, size > 0 ? (size_t)size : 0}, ')');
    rest = slice_skip(rest, strlen(" S "));
    uint64_t parent = 0;
    return slice_to_unsigned(slice_split(&rest, ' '), INT32_MAX, &parent) ? (pid_t)parent : 0;
}

// Each command has a session of its own, so no stranger is in the group of a child.
static void signal_children(int signal) {
    int processes = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct dirent64) char entries[8 << 10];
    const pid_t self = getpid();
    pid_t last_group = 0;
    for (ssize_t size; (size = getdents64(processes, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size; at += ((struct dirent64 *)&entries[at])->d_reclen) {
            const char *name = &entries[at] + offsetof(struct dirent64, d_name);
            uint64_t id = 0;
            if (parent_of(processes, name) != self ||
                !slice_to_unsigned(slice_of(name), INT32_MAX, &id))
                continue;
            pid_t group = getpgid((pid_t)id);
            if (group > 1 && group != last_group)
                kill(-group, signal);
            last_group = group;
        }
    }
    close(processes);
}

// False where vero is gone.
static bool receive(Order *order, int streams[KEEPER_STREAMS]) {
    StreamsMessage control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){order, sizeof *order},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(VERO_SOCKET, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof *order)
        return false;
    memcpy(streams, CMSG_DATA(&control.header), KEEPER_STREAMS * sizeof(int));
    return !(message.msg_flags & MSG_CTRUNC);
}

static void tell(KeeperReport report) {
    send(VERO_SOCKET, &report, sizeof report, MSG_NOSIGNAL);
}

// Returns whether any child is left.
static bool reap(pid_t command, KeeperReport *report) {
    int status = 0;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
        if (ended == command)
            *report = (KeeperReport){KEEPER_ENDED, .code = status};
    return ended == 0;
}

static KeeperReport supervise(const Keeping *keeping, pid_t command) {
    KeeperReport report = {.news = KEEPER_STARTED};
    struct pollfd waits[] = {{keeping->children, .events = POLLIN},
                             {VERO_SOCKET, .events = POLLIN}};
    Nanos kill_at = NANOS_NEVER;
    for (;;) {
        poll(waits, COUNT_OF(waits), kill_at == NANOS_NEVER ? -1 : KILL_INTERVAL_MS);
        struct signalfd_siginfo ended;
        if (waits[0].revents && read(keeping->children, &ended, sizeof ended) > 0 &&
            !reap(command, &report))
            return report;
        if (waits[1].revents && !receive(&(Order){0}, (int[KEEPER_STREAMS]){0})) {
            waits[1].fd = -1;
            kill_at = clock_now();
        }
        if (kill_at == NANOS_NEVER && (waits[1].revents || report.news == KEEPER_ENDED)) {
            report.left_any = report.news == KEEPER_ENDED;
            kill_at = clock_now() + KEEPER_GRACE;
            signal_children(SIGTERM);
        }
        if (clock_now() >= kill_at)
            signal_children(SIGKILL);
        // A process of another user cannot be killed, and must not hold up the run.
        if (clock_now() - 2 * KEEPER_GRACE >= kill_at)
            _exit(1);
    }
}

static bool is_among(const char *variable, char *const *first, char *const *end) {
    size_t len = strcspn(variable, "=") + 1;
    while (first < end && strncmp(*first, variable, len) != 0)
        first++;
    return first < end;
}

// Puts the arguments in `words`, and returns the environment, which follows them.
static char **split_words(const Keeping *keeping, Order order) {
    char *word = keeping->text + strlen(keeping->text) + 1, **next = keeping->words;
    for (uint32_t i = 0; i < order.argument_count; i++, word += strlen(word) + 1)
        *next++ = word;
    *next++ = NULL;
    char **variables = next;
    for (; word < keeping->text + order.size; word += strlen(word) + 1)
        *next++ = word;
    char **const added_end = next;
    for (char **inherited = keeping->inherited; inherited && *inherited; inherited++)
        if (!is_among(*inherited, variables, added_end))
            *next++ = *inherited;
    *next = NULL;
    return variables;
}

static KeeperReport spawn(const Keeping *keeping, Order order, pid_t *command) {
    if (chdir(keeping->text) != 0)
        return (KeeperReport){KEEPER_NO_FOLDER, .code = errno};
    sigset_t none, all;
    sigemptyset(&none);
    // sigfillset leaves out the two that glibc reserves, which posix_spawn would then ignore.
    memset(&all, 0xff, sizeof all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    environ = split_words(keeping, order); // the program is sought on the step's own PATH
    const char *program = keeping->text + strlen(keeping->text) + 1;
    int failure = posix_spawnp(command, program, NULL, &attributes, keeping->words, environ);
    return (KeeperReport){failure ? KEEPER_NO_START : KEEPER_STARTED, .code = failure};
}

static void carry_out(const Keeping *keeping, Order order, const int streams[KEEPER_STREAMS]) {
    for (int i = 0; i < KEEPER_STREAMS; i++) {
        dup2(streams[i], i);
        close(streams[i]);
    }
    pid_t command = 0;
    KeeperReport report = spawn(keeping, order, &command);
    if (report.news == KEEPER_STARTED && order.is_background)
        tell(report);
    tell(report.news == KEEPER_STARTED ? supervise(keeping, command) : report);
    for (int i = 0; i < KEEPER_STREAMS; i++)
        dup2(keeping->nothing, i);
}

// Leaves it with /dev/null as its streams, and the socket. Returns one more for /dev/null.
static int drop_descriptors(int socket) {
    dup2(socket, VERO_SOCKET);
    fcntl(VERO_SOCKET, F_SETFD, FD_CLOEXEC);
    closefrom(VERO_SOCKET + 1);
    int nothing = fcntl(open("/dev/null", O_RDWR | O_CLOEXEC), F_DUPFD_CLOEXEC, VERO_SOCKET + 1);
    for (int i = 0; i < KEEPER_STREAMS; i++)
        dup2(nothing, i);
    return nothing;
}

static _Noreturn void become_keeper(int socket) {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    // What kills vero's group, or every process of its name, must spare the one that cleans up.
    setsid();
    prctl(PR_SET_NAME, "command-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    Keeping keeping = {.nothing = drop_descriptors(socket), .inherited = environ};
    keeping.children = signalfd(-1, &signals, SFD_CLOEXEC);
    // Room for a pointer to each word, even if all are empty, and as many inherited ones.
    keeping.text = mmap(NULL, KEEPER_MAX_WORDS_SIZE * (1 + 2 * sizeof(char *)),
                        PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (keeping.nothing < 0 || keeping.children < 0 || keeping.text == MAP_FAILED)
        _exit(1);
    keeping.words = (char **)(keeping.text + KEEPER_MAX_WORDS_SIZE);
    Order order;
    int streams[KEEPER_STREAMS];
    while (receive(&order, streams)) {
        if (order.size == 0)
            continue;
        if (recv(VERO_SOCKET, keeping.text, order.size, MSG_WAITALL) != (ssize_t)order.size)
            break;
        carry_out(&keeping, order, streams);
    }
    _exit(0);
}

// In vero.

bool keeper_open(Keeper *keeper) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *keeper = (Keeper){fork(), ends[0]};
    if (keeper->id == 0)
        become_keeper(ends[1]);
    close(ends[1]);
    if (keeper->id < 0)
        close(ends[0]);
    return keeper->id > 0;
}

bool keeper_run(Keeper keeper, const Launch *launch, const int streams[KEEPER_STREAMS]) {
    Order order = {(uint32_t)launch->words.len, launch->argument_count, launch->is_background};
    StreamsMessage control = {.bytes = {0}};
    control.header.cmsg_len = CMSG_LEN(KEEPER_STREAMS * sizeof(int));
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), streams, KEEPER_STREAMS * sizeof(int));
    struct iovec pieces[] = {{&order, sizeof order},
                             {(char *)launch->words.data, launch->words.len}};
    const struct msghdr message = {.msg_iov = pieces,
                                   .msg_iovlen = COUNT_OF(pieces),
                                   .msg_control = &control,
                                   .msg_controllen = sizeof control};
    ssize_t sent = sendmsg(keeper.socket, &message, MSG_NOSIGNAL);
    return sent >= (ssize_t)sizeof order &&
           file_write_all(keeper.socket, slice_skip(launch->words, (size_t)sent - sizeof order));
}

void keeper_stop(Keeper keeper) {
    send(keeper.socket, &(Order){0}, sizeof(Order), MSG_NOSIGNAL);
}

KeeperReport keeper_read(Keeper keeper) {
    KeeperReport report;
    bool is_whole = recv(keeper.socket, &report, sizeof report, MSG_WAITALL) == sizeof report;
    return is_whole ? report : (KeeperReport){.news = KEEPER_LOST};
}

void keeper_close(Keeper keeper) {
    close(keeper.socket);
    waitpid(keeper.id, NULL, 0);
}
