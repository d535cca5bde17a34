/* Pictures of the learner's own run: what F3 shows. They draw with tui/{lines,grid,code,markdown}.h. */
#pragma once

#include "grader/judge/verdict.h"
#include "tui/lines.h"

/* In the order in which F3 goes through them. */
typedef enum {
    PANEL_SHAPES,  /* :shapes, how two shapes lined up or failed to. */
    PANEL_JOINING, /* :joining, which input of a cat or stack went where. */
    PANEL_MEMORY,  /* :memory, storage and strides. */
    PANEL_GRAPH,   /* :graph, the autograd graph with its gradients. */
    PANEL_TRACE,   /* :trace, the shape after each operation. */
    PANEL_COUNT,
} Panel;

/* The code to picture. It is run afresh, so that looking changes nothing. */
typedef struct {
    Exercise *exercise;     /* Whose given variables it starts from; NULL for none but torch and np. */
    Case which;             /* Of that exercise. */
    const char *earlier;    /* What the playground ran before: run first, and not itself pictured. Or NULL. */
    const char *code;       /* An answer, a page's demo, a solved prediction's code or a playground entry. */
    const Verdict *verdict; /* The explained verdict on `code`, whose `panel` is a suggestion; or NULL. */
} PanelSubject;

typedef struct Pictures Pictures; /* A counted object. It keeps what it needs, apart from the exercise. */

/* Runs the code under a budget and records it. Code that fails is pictured up to its error.
 * Raises only for Ctrl-C, for lack of memory, and as exercise_reference does. */
Pictures *pictures_take(const PanelSubject *subject);

bool panel_applies(const Pictures *pictures, Panel panel);
Panel best_panel(const Pictures *pictures); /* PANEL_COUNT if none applies. */

/* These two are asked only of a panel that applies. The tutor draws the frame and the panel's name. */
const char *panel_caption(const Pictures *pictures, Panel panel); /* The code that it is about: "x + v". */
/* No line is wider than `width`. Fold tensors to stay within `height`; more lines than that scroll.
 * PyTorch's own error, if the code raised, comes first (error_lines). */
Lines *panel_lines(const Pictures *pictures, Panel panel, int width, int height);
