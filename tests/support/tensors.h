/* Random tensors, and a model of them that works element by element. */

#pragma once

#include "tests/support/support.h"

/* The arguments `shape, rank`, from the lengths. */
#define SHAPE(...) ((const gint64[]){ __VA_ARGS__ }), G_N_ELEMENTS (((const gint64[]){ __VA_ARGS__ }))

/* Packed, in memory of its own with random contents. */
CumemTensor *test_tensor_new (CumemMemoryKind kind, CumemDType dtype, const gint64 *shape, gsize rank);
/* With its axes in a random order, with random gaps and directions, and now and then not aligned. */
CumemTensor *test_tensor_new_scattered (CumemMemoryKind kind, CumemDType dtype, const gint64 *shape, gsize rank);

/* All of the tensor's memory. */
GBytes *test_tensor_read_memory (CumemTensor *tensor);
/* Its elements in C order. */
GBytes *test_tensor_gather (CumemTensor *tensor);
/* What all of its memory would hold if its elements were these, repeated as needed. */
GBytes *test_tensor_expect (CumemTensor *tensor, GBytes *elements);
