// usage: yaml-floor FILE
// Reads the file's events with libyaml and keeps none: the least that loading a plan can cost.

#include <yaml.h>

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    yaml_parser_t parser;
    if (!file || !yaml_parser_initialize(&parser))
        return 2;
    yaml_parser_set_input_file(&parser, file);
    for (yaml_event_t event; yaml_parser_parse(&parser, &event); yaml_event_delete(&event))
        if (event.type == YAML_STREAM_END_EVENT)
            return 0;
    return 1;
}
