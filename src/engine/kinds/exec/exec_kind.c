#include "kinds/exec/exec_kind.h"

#include "base/text.h"
#include "kinds/exec/command.h"

#include <errno.h>
#include <sys/wait.h>

#define LEAVING_INTERVAL (5 * MILLISECOND)

typedef struct {
    ProcessOwner owner;
    Timer timer;
    ProcessPool *pool;
    Call *call;
    Command *command;
    FailureKind stopped_for;
} Execution;

static void end(Execution *execution, FailureKind failure, Slice words) {
    Transcript *transcript = execution->call->transcript;
    timers_cancel(loop_timers(execution->pool->loop), &execution->timer);
    transcript->timing.phases[PHASE_TOTAL] = clock_now() - transcript->timing.started;
    transcript->failure = (Failure){failure, ACTIVITY_RUNNING, words};
    execution->call->ended(execution->call);
}

static void end_stopped(Execution *execution) {
    end(execution, execution->stopped_for,
        execution->stopped_for == FAILURE_DEADLINE
            ? SLICE("deadline exceeded while the command ran, so it was stopped; raise timeout, or "
                    "give a server background: true")
            : SLICE("cancelled while the command ran"));
}

static void end_unstarted(Execution *execution, KeeperReport report) {
    Arena *arena = &execution->call->transcript->arena;
    const char *folder = execution->command->launch.words.data;
    const char *program = folder + strlen(folder) + 1, *cause = strerrordesc_np(report.code);
    if (report.news == KEEPER_NO_START && report.code == ENOENT && !strchr(program, '/'))
        cause = strchr(program, ' ') ? "it is not on PATH; give each argument an item of its own"
                                     : "it is not on PATH; write ./ before a program in dir";
    end(execution, FAILURE_CONNECT,
        report.news == KEEPER_NO_FOLDER
            ? arena_format(arena, "cannot enter the dir %s: %s", folder, cause)
            : arena_format(arena, "cannot start \"%s\": %s", program, cause));
}

static void hear(ProcessOwner *owner, KeeperReport report) {
    Execution *execution = (Execution *)owner;
    Transcript *transcript = execution->call->transcript;
    Process *process = execution->command->process;
    if (execution->command->launch.is_background)
        transcript_add_part(transcript, DIRECTION_RECEIVED)->label = OUTPUT_BOTH;
    else
        process_add_output(process, transcript);
    if (report.left_any)
        transcript_add_note(transcript, SLICE("stopped"),
                            SLICE("processes that it left running; to keep a server, use "
                                  "background: true"));
    if (execution->stopped_for) {
        end_stopped(execution);
    } else if (report.news == KEEPER_NO_FOLDER || report.news == KEEPER_NO_START) {
        end_unstarted(execution, report);
    } else if (report.news == KEEPER_STARTED) {
        transcript->outcome = (CallOutcome){true, .reason = SLICE("started")};
        end(execution, FAILURE_NONE, SLICE(""));
    } else if (report.news == KEEPER_ENDED && WIFEXITED(report.code)) {
        transcript->outcome =
            (CallOutcome){true, WEXITSTATUS(report.code), .protocol = SLICE("exit")};
        end(execution, FAILURE_NONE, SLICE(""));
    } else {
        const Slice words = process_end_words(process, &transcript->arena);
        end(execution, FAILURE_TRANSFER,
            arena_format(&transcript->arena, "the command %.*s, so it has no exit code",
                         SLICE_ARG(words)));
    }
}

static void stop(Execution *execution, FailureKind cause) {
    if (execution->stopped_for)
        return;
    execution->stopped_for = cause;
    if (execution->command->process)
        process_stop(execution->command->process);
    else
        end_stopped(execution);
}

static void release_process(void *process) {
    process_release(process);
}

// A server that a rerun replaces must first give up its port.
static void advance(Timer *timer) {
    Execution *execution = CONTAINER_OF(timer, Execution, timer);
    Command *command = execution->command;
    Transcript *transcript = execution->call->transcript;
    Timers *timers = loop_timers(execution->pool->loop);
    if (command->process) {
        stop(execution, FAILURE_DEADLINE);
        return;
    }
    if (process_any_is_leaving()) {
        timers_set(timers, timer, clock_now() + LEAVING_INTERVAL);
        return;
    }
    const Nanos waited = clock_now() - transcript->timing.started;
    transcript->timing.started += waited;
    command->process = process_start(execution->pool, &command->launch, command->input,
                                     transcript->max_body, &execution->owner);
    if (!command->process) {
        end_unstarted(execution, (KeeperReport){KEEPER_LOST, .code = errno});
        return;
    }
    arena_on_release(&transcript->arena, release_process, command->process);
    timers_set(timers, timer, clock_after(execution->call->deadline, waited));
}

static void start(void *pool, Call *call) {
    call->transcript->timing.started = clock_now();
    Execution *execution = call->running = ARENA_NEW(&call->transcript->arena, Execution);
    *execution = (Execution){{hear}, {.fire = advance},           pool,
                             call,   call->transcript->kind_data, FAILURE_NONE};
    advance(&execution->timer);
}

static void cancel(void *pool __attribute__((unused)), Call *call) {
    stop(call->running, FAILURE_CANCELLED);
}

static Activity snapshot(const Call *call, Transcript *into) {
    const Command *command = call->transcript->kind_data;
    if (command->process && !command->launch.is_background)
        process_add_output(command->process, into);
    return ACTIVITY_RUNNING;
}

static void *attach(void *shared __attribute__((unused)), Loop *loop) {
    ProcessPool *pool = MEMORY_NEW(ProcessPool);
    pool->loop = loop;
    return pool;
}

static void detach(void *pool) {
    process_pool_drain(pool);
    free(pool);
}

Process *exec_kind_background(const Transcript *transcript) {
    const Command *command = transcript->kind_data;
    return command->launch.is_background && transcript->outcome.came ? command->process : NULL;
}

enum { EXIT_CODE, STDOUT, STDERR, TRUNCATED };

static const FieldDef fields[] = {
    [EXIT_CODE] = {"exitCode", FIELD_IS_CODE | FIELD_IS_SMALL},
    [STDOUT] = {"stdout", FIELD_IS_CONTENT},
    [STDERR] = {"stderr", FIELD_IS_CONTENT},
    [TRUNCATED] = {"truncated", FIELD_IS_SMALL | FIELD_ACCEPTS_CUT | FIELD_MAY_BE_BOOLEAN},
};

static Value output_value(const Transcript *transcript, Slice label) {
    for (const Part *part = transcript->parts; part < transcript->parts + transcript->part_count;
         part++) {
        if (!slice_equal(part->label, label))
            continue;
        const Slice bytes = part->body.bytes;
        // The cap may have cut a character in two.
        const Slice text = part->truncated && bytes.len ? text_cut(bytes, bytes.len - 1) : bytes;
        if (text_is_utf8(bytes))
            return value_string(bytes);
        return text_is_utf8(text) ? value_string(text) : value_of_text(VALUE_BYTES, bytes);
    }
    return value_string(SLICE(""));
}

static Value field_value(const Answer *answer, size_t index, Arena *arena) {
    if (index == EXIT_CODE)
        return value_integer(arena, answer->transcript->outcome.code);
    if (index == TRUNCATED)
        return value_boolean(answer_is_cut(answer));
    return output_value(answer->transcript, index == STDOUT ? OUTPUT_STDOUT : OUTPUT_STDERR);
}

static AnswerType answers = {
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .field = field_value,
    .success = {1, "== 0", "a step that never reads exitCode fails unless it is 0"},
    .retried_from = 1,
    .retried_end = 256,
};

const StepKind exec_kind = {
    .key = &(const FormatKey){KEY("exec", SHAPE_SECTION, "Runs a command, under --allow-exec."),
                              .section = &format_exec, .elsewhere = "command cmd shell"},
    .polling = "The command of each poll.",
    .answers = &answers,
    .takes_slot = true,
    .end_file = command_end_file,
    .load = command_load,
    .write_title = command_write_title,
    .attach = attach,
    .detach = detach,
    .render = command_render,
    .start = start,
    .cancel = cancel,
    .snapshot = snapshot,
    .repeat = command_repeat,
};
