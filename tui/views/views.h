/* The tutor's state as lines. A view changes nothing, and is given the room that it may fill. */
#pragma once

#include "tui/markdown.h"
#include "tui/tutor.h"

/* A task, and under it a reply. Either may be empty. The reply scrolls, or without one the task does. */
typedef struct {
    Lines *title, *corner; /* One line each. */
    Lines *task;
    int prompt_height; /* The lines of the task to keep when the reply needs the room. */
    Lines *heading;    /* One line, above the reply. */
    const char *tag;   /* At the heading's right; or NULL. */
    Lines *reply;
    int divider; /* The column of a line down the reply, or 0. */
} Frame;

/* `height` is for the task, the heading and the reply together. */
Frame frame_of(const Tutor *tutor, int width, int height);

/* Under the input: a notice, a search, completions, a signature or a preview. At least `height` lines,
 * and more only after a request, so that the input stays put while the learner types. */
Lines *status_lines(Tutor *tutor, int width, int height);
/* The keys that are of use now, as many as fit one line. */
Lines *key_bar(Tutor *tutor, int width);

/* The parts of frame_of. */
void draw_map(Frame *frame, const Tutor *tutor, int width, int height);
void draw_task(Frame *frame, const Tutor *tutor, int width, int height);
void draw_playground(Frame *frame, const Tutor *tutor, int width);
void draw_verdict(Frame *frame, const Tutor *tutor, int width, int height);
void draw_solution(Frame *frame, const Tutor *tutor, int width, int height);
void draw_keys(Frame *frame, const Tutor *tutor, int width);

void put_markdown(Lines *out, const char *markdown, int width); /* After a gap. NULL puts nothing. */
void put_heading(Frame *frame, Role role, const char *words, const char *code); /* `code` may be NULL. */
/* A key in the form that the learner can use: "F2", or without a screen ":hint". */
const char *key_label(const Tutor *tutor, Request request);
