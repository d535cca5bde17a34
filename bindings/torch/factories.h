/* The keywords that every factory takes. */
#pragma once

#include "bindings/torch.h"

/* Ends a factory's signature, after its `*`. */
#define OPTIONS                                                                                   \
    "DType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=False, bool? " \
    "requires_grad=False"
#define LIKE_OPTIONS OPTIONS ", MemoryFormat? memory_format=None"

/* The flags of a factory that takes `out=`. */
enum { FACTORY = AS_FUNCTION | WITH_OUT };

typedef struct {
    DType dtype; /* This and the device are zero if neither a keyword nor a model says. */
    Device device;
} Options;

/* Reads OPTIONS, which start at `arg`. The model, which may be NULL, supplies what they leave open. */
Options read_options(const Arg *arg, const Tensor *model);
/* An uninitialised tensor shaped like the model, from LIKE_OPTIONS. */
Tensor *allocate_like(const Tensor *model, const Arg *arg);
/* Gives the new tensor the requires_grad of OPTIONS. */
Value finish_factory(Tensor *t, const Arg *arg);
