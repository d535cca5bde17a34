/* Tensors as PyTorch prints them. */
#pragma once

#include "engine/tensor.h"
#include "runtime/text.h"

typedef enum { SCIENTIFIC_IF_NEEDED, SCIENTIFIC_NEVER, SCIENTIFIC_ALWAYS } ScientificMode;

typedef struct {
    int precision;
    double threshold; /* A tensor with more elements shows only its edges. */
    int64_t edge_items, line_width;
    ScientificMode scientific;
} PrintOptions;

extern PrintOptions torch_print_options;
extern const PrintOptions default_print_options;

/* How the elements of one tensor are all written. */
typedef struct {
    bool is_floating, is_whole, is_scientific;
    int precision, width;
} CellStyle;

/* The style that suits every element, on any device. */
CellStyle tensor_cell_style(Tensor *t);
/* Pads on the left to the style's width. A zero in scientific notation, an infinity or a NaN may be wider. */
void append_cell(Text *out, CellStyle style, Scalar value);

/* "tensor([1., 2.], requires_grad=True)" */
void append_tensor(Text *out, Tensor *t);
