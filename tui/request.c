#include "tui/request.h"

#include <string.h>

#include "runtime/memory.h"

static const struct {
    const char *key;
    Request request;
} bindings[] = {
    {"Enter", REQUEST_ENTER},
    {"Alt-Enter", REQUEST_NEW_LINE},
    {"Tab", REQUEST_TAB},
    {"Shift-Tab", REQUEST_UNINDENT},
    {"Esc", REQUEST_BACK},
    {"F1", REQUEST_HELP},
    {"F2", REQUEST_HINT},
    {"F3", REQUEST_WHY},
    {"F4", REQUEST_PLAY},
    {"F5", REQUEST_MAP},
    {"PgUp", REQUEST_PAGE_UP},
    {"PgDn", REQUEST_PAGE_DOWN},
    {"Up", REQUEST_UP},
    {"Ctrl-P", REQUEST_UP},
    {"Down", REQUEST_DOWN},
    {"Ctrl-N", REQUEST_DOWN},
    {"Left", REQUEST_LEFT},
    {"Ctrl-B", REQUEST_LEFT},
    {"Right", REQUEST_RIGHT},
    {"Ctrl-F", REQUEST_RIGHT},
    {"Ctrl-Left", REQUEST_WORD_LEFT},
    {"Alt-B", REQUEST_WORD_LEFT},
    {"Ctrl-Right", REQUEST_WORD_RIGHT},
    {"Alt-F", REQUEST_WORD_RIGHT},
    {"Home", REQUEST_LINE_START},
    {"Ctrl-A", REQUEST_LINE_START},
    {"End", REQUEST_LINE_END},
    {"Ctrl-E", REQUEST_LINE_END},
    {"Backspace", REQUEST_BACKSPACE},
    {"Delete", REQUEST_DELETE},
    {"Ctrl-D", REQUEST_DELETE_OR_QUIT},
    {"Ctrl-U", REQUEST_KILL_TO_START},
    {"Ctrl-K", REQUEST_KILL_TO_END},
    {"Ctrl-W", REQUEST_KILL_TO_SPACE},
    {"Alt-Backspace", REQUEST_KILL_WORD_LEFT},
    {"Alt-D", REQUEST_KILL_WORD_RIGHT},
    {"Ctrl-Y", REQUEST_YANK},
    {"Ctrl-T", REQUEST_TRANSPOSE},
    {"Ctrl-_", REQUEST_UNDO},
    {"Ctrl-R", REQUEST_SEARCH},
    {"Ctrl-C", REQUEST_CANCEL},
    {"Ctrl-G", REQUEST_BACK},
    {"Ctrl-L", REQUEST_REDRAW},
};

const TypedCommand typed_commands[] = {
    {"answer", REQUEST_ANSWER},
    {"back", REQUEST_BACK},
    {"down", REQUEST_PAGE_DOWN},
    {"find", REQUEST_FIND},
    {"go", REQUEST_GO},
    {"graph", REQUEST_GRAPH},
    {"help", REQUEST_HELP},
    {"hint", REQUEST_HINT},
    {"joining", REQUEST_JOINING},
    {"map", REQUEST_MAP},
    {"memory", REQUEST_MEMORY},
    {"play", REQUEST_PLAY},
    {"prev", REQUEST_PREVIOUS},
    {"quit", REQUEST_QUIT},
    {"q", REQUEST_QUIT},
    {"exit", REQUEST_QUIT},
    {"reset", REQUEST_RESET},
    {"review", REQUEST_REVIEW},
    {"shapes", REQUEST_SHAPES},
    {"skip", REQUEST_SKIP},
    {"next", REQUEST_SKIP},
    {"trace", REQUEST_TRACE},
    {"up", REQUEST_PAGE_UP},
    {"why", REQUEST_WHY},
    {0},
};

Request request_for_key(const char *key)
{
    for (size_t i = 0; i < TT_COUNT(bindings); i++)
        if (strcmp(bindings[i].key, key) == 0)
            return bindings[i].request;
    return REQUEST_NONE;
}

const char *key_for_request(Request request)
{
    for (size_t i = 0; i < TT_COUNT(bindings); i++)
        if (bindings[i].request == request)
            return bindings[i].key;
    return NULL;
}

Request request_for_command(const char *name)
{
    const TypedCommand *command = typed_commands;
    while (command->name && strcmp(command->name, name) != 0)
        command++;
    return command->request;
}

const char *command_for_request(Request request)
{
    const TypedCommand *command = typed_commands;
    while (command->name && command->request != request)
        command++;
    return command->name;
}
