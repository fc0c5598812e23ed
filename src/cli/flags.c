#include "cli/flags.h"

#include "base/suggestion.h"

typedef struct {
    char *const *arguments; // those not yet read
    FlagGroups groups;
    Options *options;
    Arena *arena;
    Error *error;
} Parser;

static bool find_choice(const Flag *flag, const char *word, size_t *place) {
    Slice rest = slice_of(flag->value);
    for (*place = 0; rest.data; ++*place)
        if (slice_is(slice_split(&rest, '|'), word))
            return true;
    return false;
}

static bool set_value(const Parser *parser, const Flag *flag, const char *value) {
    void *member = (char *)parser->options + flag->offset;
    uint64_t number = 0;
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)member = true;
        return true;
    case FLAG_TEXT:
        if (*(const char **)member)
            return error_set(parser->error, parser->arena, "--%s is given twice", flag->name);
        *(const char **)member = value;
        return true;
    case FLAG_LIST:
        VECTOR_PUSH((Arguments *)member, value);
        return true;
    case FLAG_NUMBER:
        if (!slice_to_unsigned(slice_of(value), flag->max, &number) || number < flag->min)
            return error_set(parser->error, parser->arena,
                             "--%s takes a whole number from %zu to %zu, not \"%s\"", flag->name,
                             flag->min, flag->max, value);
        *(size_t *)member = number;
        return true;
    case FLAG_CHOICE:
        return find_choice(flag, value, member) ||
               error_set(parser->error, parser->arena, "--%s takes %s, not \"%s\"", flag->name,
                         flag->value, value);
    case FLAG_DURATION:
        return (clock_parse_duration(slice_of(value), member) && *(Nanos *)member > 0) ||
               error_set(parser->error, parser->arena,
                         "--%s takes a duration above zero, such as 500ms or 10s, not \"%s\"",
                         flag->name, value);
    }
    return false;
}

// `attached` is what followed = or the letter, or NULL.
static bool take_flag(Parser *parser, const Flag *flag, const char *attached) {
    if (!flag_is_in(flag, parser->groups))
        return error_set(parser->error, parser->arena, "this command does not take --%s",
                         flag->name);
    if (flag->kind == FLAG_SWITCH)
        return attached ? error_set(parser->error, parser->arena, "--%s takes no value", flag->name)
                        : set_value(parser, flag, "");
    const char *value = attached;
    if (!value && *parser->arguments && strncmp(*parser->arguments, "--", 2) != 0)
        value = *parser->arguments++;
    if (!value || !*value)
        return error_set(parser->error, parser->arena, "--%s needs a value: %s", flag->name,
                         flag->value);
    return set_value(parser, flag, value);
}

static bool take_dashed(Parser *parser, const char *argument) {
    bool is_long = argument[1] == '-';
    Slice rest = slice_of(argument + (is_long ? 2 : 1));
    Slice name = slice_split(&rest, '=');
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (is_long && slice_is(name, flag->name))
            return take_flag(parser, flag, rest.data);
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (!is_long && argument[1] == flag->letter)
            return take_flag(parser, flag, argument[2] ? argument + 2 : NULL);

    Suggestion suggestion = {.typed = name};
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (flag_is_in(flag, parser->groups))
            suggestion_offer(&suggestion, arena_format(parser->arena, "--%s", flag->name));
    return error_set(parser->error, parser->arena, "unknown flag %s%.*s%s", is_long ? "--" : "-",
                     SLICE_ARG(name), suggestion_words(&suggestion, parser->arena));
}

bool flags_parse(char *const *arguments, FlagGroups groups, Options *options, Arena *arena,
                 Error *error) {
    Parser parser = {arguments, groups, options, arena, error};
    bool only_operands = false;
    while (*parser.arguments) {
        const char *argument = *parser.arguments++;
        if (only_operands || argument[0] != '-' || argument[1] == '\0')
            VECTOR_PUSH(&options->operands, argument);
        else if (strcmp(argument, "--") == 0)
            only_operands = true;
        else if (!take_dashed(&parser, argument))
            return false;
    }
    if (options->verbose && options->quiet)
        return error_set(error, arena, "--verbose and --quiet contradict each other");
    return true;
}
