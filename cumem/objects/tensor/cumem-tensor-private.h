#pragma once

#include "cumem/cumem-tensor.h"
#include "cumem/transfer/scatter/cumem-layout.h"

/* Nothing in it changes after construction. */
struct _CumemTensor
{
  GObject parent_instance;

  CumemMemory *memory; /* the tensor's own view; NULL if no constructor made the tensor */
  CumemDType dtype;
  CumemLayout layout; /* its span is unused, and its offset counts from the start of the memory */
};

/* Takes the memory, which nobody else holds. The layout fits it. */
CumemTensor *cumem_tensor_new_take (CumemMemory *memory, CumemDType dtype, const CumemLayout *layout);

/* CLOSED for a tensor that was made without a constructor. */
gboolean cumem_tensor_check (CumemTensor *self, GError **error);

/* INVALID_ARGUMENT for a copy between the tensor and elements of another type. */
gboolean cumem_tensor_check_dtype (CumemTensor *self, CumemDType dtype, GError **error);

/* Fills in a layout whose span holds the block and just covers the elements. Fails as cumem_memory_acquire() does,
 * and for writing also if elements overlap. */
gboolean cumem_tensor_acquire (CumemTensor *self, CumemAccess access, CumemLayout *layout, GError **error);

/* What cumem_tensor_acquire() filled in, for g_auto(). */
typedef CumemLayout CumemHeldLayout;

static inline void
cumem_held_layout_clear (CumemHeldLayout *self)
{
  cumem_span_clear (&self->span);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemHeldLayout, cumem_held_layout_clear)

/* One copy between tensors, which holds its members. */
typedef struct
{
  CumemTensor *destination, *source;
  GBytes *bytes;           /* nullable; what one of the two describes */
  gboolean to_bytes;       /* that is the destination */
  gboolean to_fresh_pages; /* whose pages are still to be faulted in */

  /*< private >*/
  CumemLayout to, from;
} CumemTensorCopy;

void cumem_tensor_copy_clear (CumemTensorCopy *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemTensorCopy, cumem_tensor_copy_clear)

gboolean cumem_tensor_copy_run (CumemTensorCopy *self, CumemStream *stream, GError **error);
/* Moves the members into the task's data, a CumemTensorCopy, and takes the reference to the task. */
void cumem_tensor_copy_start (CumemTensorCopy *self, GTask *task);
