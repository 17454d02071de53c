/* The arithmetic of shapes and strides. It touches no memory and calls no driver. */
#pragma once

#include "cumem/core/order/cumem-block.h"

#define CUMEM_LAYOUT_MAX_RANK 8

/* Element (i, j, ...) starts at span.address + offset + i * strides[0] + j * strides[1] + ... The caller has checked
 * that every element lies inside the span, which has a block, and that their sizes add up to no more than a gssize. */
typedef struct
{
  CumemSpan span;
  gsize offset; /* of element 0, in bytes */
  gsize element_size;
  guint rank; /* with 0 there is one element */
  gint64 shape[CUMEM_LAYOUT_MAX_RANK];
  gint64 strides[CUMEM_LAYOUT_MAX_RANK]; /* in bytes; any sign, or 0 */
} CumemLayout;

/* Checks a shape and its strides, which are those of C order if there are none. The layout's span gets the size of
 * the smallest run of bytes that holds every element, and its offset is that of element 0 in this run. Fails with
 * INVALID_ARGUMENT. The other functions take layouts that passed. */
gboolean cumem_layout_init (CumemLayout *self, gsize element_size, const gint64 *shape, gsize rank,
                            const gint64 *strides, gsize n_strides, GError **error);

/* Sets the span's address so that element 0 is at `address`. OUT_OF_RANGE if it would leave the address space. */
gboolean cumem_layout_place (CumemLayout *self, guint64 address, GError **error);

/* Shrinks the span to the bytes from the first element to the last. */
void cumem_layout_trim (CumemLayout *self);

gsize cumem_layout_count (const CumemLayout *self);
gboolean cumem_layout_is_contiguous (const CumemLayout *self);
gboolean cumem_layout_same_shape (const CumemLayout *a, const CumemLayout *b);

/* INVALID_ARGUMENT if two elements share a byte. */
gboolean cumem_layout_check_distinct (const CumemLayout *self, GError **error);

/* Joins the last axes into the element until a pattern of that length divides it, if they are packed. */
gboolean cumem_layout_fit_pattern (CumemLayout *self, gsize length);

/* "[480, 640]"; free it. */
char *cumem_layout_format (const gint64 *values, gsize rank);
