#include "cli/session.h"

#include "cli/console.h"
#include "cli/plan_edit.h"

#include <errno.h>
#include <signal.h>

static Plan *load(Session *session, bool as_new_run, Problems *problems) {
    const RunIdentity identity = as_new_run ? loading_identity(NULL) : session->identity;
    struct timespec began = watch_now();
    Plan *plan = loading_try(session->options, &identity, LOAD_TO_RUN, problems);
    if (session->watch)
        watch_set(session->watch, problems->inputs, began);
    if (plan)
        session->identity = identity;
    return plan;
}

static void interrupt(RunControl *control) {
    engine_interrupt(((Session *)control)->engine, SIGINT);
}

static bool send_command(RunControl *control, CommandKind kind, Slice task, Problems *problems) {
    Session *session = (Session *)control;
    RunCommand command = {.kind = kind};
    if (command_reruns(kind)) {
        command.plan = load(session, kind == COMMAND_RERUN_ALL, problems);
        if (command.plan && command.plan->task_count == 0)
            problems_refuse(problems, "no task is left in this shard");
        if (problems->error_count) {
            command_free(&command);
            return false;
        }
    }
    buffer_append(&command.task, task);
    engine_send(session->engine, command);
    return true;
}

static bool take_save(RunControl *control) {
    return watch_take_change(((Session *)control)->watch);
}

static bool start_watching(Session *session) {
    session->watch = watch_new();
    if (!session->watch) {
        console_complain("--watch cannot watch files: %s", strerror(errno));
        return false;
    }
    session->control.take_save = take_save;
    session->control.saved = watch_wakeup(session->watch);
    return true;
}

Plan *session_open(Session *session, const Options *options) {
    *session = (Session){.control = {.interrupt = interrupt,
                                     .send = send_command,
                                     .add_assertion = plan_edit_add_assertion},
                         .options = options,
                         .identity = loading_identity(options->run_id)};
    if (options->watch && !start_watching(session))
        return NULL;
    Problems problems = {0};
    Plan *plan = load(session, false, &problems);
    loading_print(&problems);
    problems_free(&problems);
    return plan;
}

void session_close(Session *session) {
    watch_free(session->watch);
}
