#include "tui/env_picker.h"

#include "tui/explorer_state.h"

static void draw_name(Scene *scene, Pen *pen, Role role, Slice name) {
    scene_draw_text(scene, pen, role, name.len ? name : SLICE("no env file"));
}

void env_picker_draw_line(Explorer *explorer, Rect *area) {
    const RunControl *control = explorer->options->control;
    if (!control->browses)
        return;
    Scene *scene = &explorer->scene;
    Pen pen = pen_at(rect_take_top(area, 1), 0);
    pen_fill(&pen, ROLE_BAR);
    pen_words(&pen, ROLE_ACCENT, " E");
    pen_skip(&pen, 1);
    draw_name(scene, &pen, control->env_name.len ? ROLE_HEADING : ROLE_MUTED, control->env_name);
    const Graph *graph = scene->record->graph;
    if (graph->task_count == 0)
        return;
    printer_url(scene_printer(scene),
                graph->files[graph->tasks[scene->tasks.selected.task].file].base_url);
    pen_skip(&pen, 2);
    pen_text(&pen, ROLE_TEXT, scene_printed(scene));
}

void env_picker_draw(Explorer *explorer, Rect *area) {
    if (explorer->mode != MODE_ENV)
        return;
    EnvPicker *picker = &explorer->env_picker;
    int count = (int)picker->choices.count, most = area->height / 2;
    Rect own = rect_take_bottom(area, 1 + (count < most ? count : most));
    Pen title = pen_at(rect_take_top(&own, 1), 0);
    pen_fill(&title, ROLE_BAR);
    pen_words(&title, ROLE_HEADING, " Env files");
    pen_words(&title, ROLE_MUTED, "  A switch cleans up, and forgets all results.");
    scroll_fit(&picker->scroll, picker->choices.count, own.height);
    for (int row = 0; row < own.height; row++) {
        size_t at = picker->scroll.top + (size_t)row;
        Slice name = picker->choices.items[at].name;
        Pen pen = pen_at(own, row);
        if (at == picker->scroll.cursor)
            pen_fill(&pen, ROLE_SELECTED);
        pen_words(&pen, ROLE_ACCENT, at == picker->scroll.cursor ? " > " : "   ");
        draw_name(&explorer->scene, &pen, ROLE_TEXT, name);
        if (slice_equal(name, explorer->options->control->env_name))
            pen_words(&pen, ROLE_MUTED, "  in use");
    }
}

void env_picker_key(Explorer *explorer, Key key) {
    EnvPicker *picker = &explorer->env_picker;
    Action action = action_for(0, key);
    if (action == ACTION_SWITCH_ENV) {
        picker->scroll.cursor = (picker->scroll.cursor + 1) % picker->choices.count;
    } else if (!scroll_act(&picker->scroll, action, picker->choices.count)) {
        picker->is_accepted = action == ACTION_OPEN;
        explorer->mode = MODE_BROWSE;
    }
}

static void open_list(Explorer *explorer) {
    EnvPicker *picker = &explorer->env_picker;
    RunControl *control = explorer->options->control;
    env_picker_free(picker);
    picker->choices = control->list_envs(control, &picker->arena);
    for (size_t i = 0; i < picker->choices.count; i++)
        if (slice_equal(picker->choices.items[i].name, control->env_name))
            picker->scroll.cursor = i;
    if (picker->choices.count > 1 || control->env_name.len)
        explorer->mode = MODE_ENV;
    else
        scene_notify(&explorer->scene, ROLE_MUTED,
                     "No env file is at hand; name one like staging.env or .env.staging");
}

static void accept(Explorer *explorer) {
    EnvPicker *picker = &explorer->env_picker;
    RunControl *control = explorer->options->control;
    EnvChoice choice = picker->choices.items[picker->scroll.cursor];
    if (!slice_equal(choice.name, control->env_name)) {
        Problems problems = {0};
        if (!control->switch_env(control, choice.files, &problems))
            scene_notify(&explorer->scene, ROLE_ERRORED, "The env has not changed");
        load_panel_show(&explorer->load_panel, &problems);
        problems_free(&problems);
    }
    env_picker_free(picker);
}

void env_picker_settle(Explorer *explorer) {
    if (explorer->env_picker.is_asked_for)
        open_list(explorer);
    else if (explorer->env_picker.is_accepted)
        accept(explorer);
}

void env_picker_free(EnvPicker *picker) {
    arena_free(&picker->arena);
    *picker = (EnvPicker){0};
}
