/* Messages between the batch and its workers: a length, then numbers and strings. */
#pragma once

#include <stdint.h>

#include "runtime/text.h"

Text *wire_message(void);
void wire_put_number(Text *message, int32_t number);
void wire_put_string(Text *message, const char *string); /* Accepts NULL. */
bool wire_send(int socket, Text *message);               /* False if the other side is gone. */

/* A worker runs students' code, so nothing that it sends is trusted to be well formed. */
typedef struct {
    const char *cursor, *end;
    bool is_broken; /* It did not arrive whole, or more was taken than it holds. */
} Received;

Received wire_receive(int socket); /* Pooled. */
int32_t wire_take_number(Received *message);
const char *wire_take_string(Received *message);
