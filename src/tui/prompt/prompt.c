#include "tui/prompt/prompt.h"

#include "tui/prompt/adding.h"

#define PATIENCE_IN_A_FRAME (6 * MILLISECOND)
// What is typed after Tab builds on what it adds.
#define PATIENCE_FOR_TAB (500 * MILLISECOND)

enum { PAGE = 4 };

void prompt_open(Explorer *explorer) {
    Prompt *prompt = &explorer->prompt;
    if (!prompt->is_shown)
        line_editor_set(&prompt->editor, SLICE(""));
    prompt->is_shown = true;
    prompt->recalled = prompt->history.count;
    explorer->mode = MODE_PROMPT;
}

bool prompt_close(Explorer *explorer) {
    bool was_shown = explorer->prompt.is_shown;
    explorer->prompt.is_shown = false;
    return was_shown;
}

static void keep(Prompt *prompt) {
    Slice text = slice_trim(buffer_slice(&prompt->editor.text));
    size_t count = prompt->history.count;
    prompt->is_shown = text.len > 0;
    if (text.len && (count == 0 || !slice_equal(text, prompt->history.items[count - 1])))
        VECTOR_PUSH(&prompt->history, arena_copy(&prompt->arena, text));
}

static void recall(Prompt *prompt, bool earlier) {
    size_t count = prompt->history.count;
    if (prompt->recalled == (earlier ? 0 : count))
        return;
    if (prompt->recalled == count) {
        buffer_clear(&prompt->draft);
        buffer_append(&prompt->draft, buffer_slice(&prompt->editor.text));
    }
    Slice before = buffer_slice(&prompt->editor.text);
    size_t at = prompt->recalled += earlier ? SIZE_MAX : 1;
    Slice text = at < count ? prompt->history.items[at] : buffer_slice(&prompt->draft);
    if (earlier && slice_equal(text, before))
        recall(prompt, earlier);
    else
        line_editor_set(&prompt->editor, text);
}

void prompt_type(Explorer *explorer, Key key) {
    Prompt *prompt = &explorer->prompt;
    prompt->completes = key == INPUT_TAB;
    if (key == INPUT_ENTER || key == INPUT_ESCAPE)
        explorer->mode = MODE_BROWSE;
    if (key == INPUT_ENTER)
        keep(prompt);
    else if (key == INPUT_ESCAPE)
        prompt_close(explorer);
    else if (key == INPUT_UP || key == INPUT_DOWN)
        recall(prompt, key == INPUT_UP);
    else
        line_editor_key(&prompt->editor, key);
    if (key == INPUT_PAGE_DOWN || key == INPUT_WHEEL_DOWN)
        prompt->top += PAGE;
    else if (key == INPUT_PAGE_UP || key == INPUT_WHEEL_UP)
        prompt->top -= PAGE;
    else if (key != INPUT_ENTER)
        prompt->top = 0;
}

static void ask(Explorer *explorer, Question question) {
    Prompt *prompt = &explorer->prompt;
    if (!prompt->inquiry)
        prompt->inquiry = inquiry_new();
    inquiry_ask(prompt->inquiry, &explorer->scene, question);
}

static void ask_as_typed(Explorer *explorer) {
    const LineEditor *editor = &explorer->prompt.editor;
    ask(explorer, (Question){.source = buffer_slice(&editor->text), .cursor = editor->cursor});
}

static void complete(Explorer *explorer, const Completion *completion) {
    Prompt *prompt = &explorer->prompt;
    prompt->completes = false;
    if (completion->replacement.len == 0 ||
        scene_withholds(&explorer->scene, explorer->scene.tasks.selected.task))
        return;
    line_editor_replace_to_cursor(&prompt->editor, completion->start, completion->replacement);
    ask_as_typed(explorer);
}

void prompt_follow(Explorer *explorer) {
    Prompt *prompt = &explorer->prompt;
    if (prompt->adding.stage == ADDING_ASKS) {
        ask(explorer, (Question){.source = prompt->adding.source, .proposes = true});
        const Finding *finding = inquiry_finding(prompt->inquiry);
        if (finding)
            adding_consider(explorer, finding);
    }
    if (prompt->adding.stage != ADDING_NOTHING)
        return;
    if (prompt->is_shown)
        ask_as_typed(explorer);
    else if (prompt->inquiry)
        inquiry_rest(prompt->inquiry);
    const Finding *finding = prompt->completes ? inquiry_finding(prompt->inquiry) : NULL;
    if (finding)
        complete(explorer, &finding->completion);
}

void prompt_settle(Prompt *prompt) {
    if (prompt->inquiry)
        inquiry_wait(prompt->inquiry, prompt->completes ? PATIENCE_FOR_TAB : PATIENCE_IN_A_FRAME);
}

void prompt_free(Prompt *prompt) {
    if (prompt->inquiry)
        inquiry_free(prompt->inquiry);
    line_editor_free(&prompt->editor);
    VECTOR_FREE(&prompt->history);
    buffer_free(&prompt->draft);
    arena_free(&prompt->adding.arena);
    arena_free(&prompt->arena);
}
