#include "grader/batch/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum { LONGEST_MESSAGE = 1 << 30 };

Text *wire_message(void)
{
    Text *message = tt_text();
    wire_put_number(message, 0);
    return message;
}

void wire_put_number(Text *message, int32_t number)
{
    tt_append_bytes(message, (const char *)&number, sizeof number);
}

void wire_put_string(Text *message, const char *string)
{
    const size_t size = string ? strlen(string) + 1 : 0;
    wire_put_number(message, (int32_t)size);
    tt_append_bytes(message, string ? string : "", size);
}

static bool transfer(int socket, char *bytes, size_t size, bool sends)
{
    while (size) {
        const ssize_t count = sends ? send(socket, bytes, size, MSG_NOSIGNAL) : recv(socket, bytes, size, 0);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return false;
        bytes += count;
        size -= (size_t)count;
    }
    return true;
}

bool wire_send(int socket, Text *message)
{
    const int32_t size = (int32_t)(message->length - sizeof size);
    memcpy(message->bytes, &size, sizeof size);
    return transfer(socket, message->bytes, message->length, true);
}

Received wire_receive(int socket)
{
    int32_t size = 0;
    if (!transfer(socket, (char *)&size, sizeof size, false) || size < 0 || size > LONGEST_MESSAGE)
        return (Received){.is_broken = true};
    char *bytes = tt_scratch((size_t)size, 1);
    return (Received){bytes, bytes + size, !transfer(socket, bytes, (size_t)size, false)};
}

static const char *take(Received *message, size_t size)
{
    message->is_broken = message->is_broken || size > (size_t)(message->end - message->cursor);
    if (message->is_broken)
        return NULL;
    message->cursor += size;
    return message->cursor - size;
}

int32_t wire_take_number(Received *message)
{
    int32_t number = 0;
    const char *bytes = take(message, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return number;
}

const char *wire_take_string(Received *message)
{
    const size_t size = (uint32_t)wire_take_number(message);
    const char *string = size ? take(message, size) : NULL;
    message->is_broken |= string && string[size - 1];
    return message->is_broken ? NULL : string;
}
