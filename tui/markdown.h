#pragma once

#include "tui/lines.h"

/* Markdown, wrapped to the width, or to a length that is easy to read if that is less. NULL gives no lines.
 */
Lines *markdown_lines(const char *markdown, int width);

/* Its first line, however long, for a title or a status line. There is always one. */
const Line *markdown_line(const char *markdown);
