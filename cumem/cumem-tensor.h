#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-dtype.h>
#include <cumem/cumem-memory.h>
#include <cumem/cumem-pool.h>

G_BEGIN_DECLS

/**
 * CUMEM_TENSOR_MAX_RANK:
 *
 * The most axes that a #CumemTensor can have.
 *
 * Since: 0.1
 */
#define CUMEM_TENSOR_MAX_RANK 8

/**
 * CUMEM_TYPE_TENSOR:
 *
 * The #GType of #CumemTensor.
 *
 * Since: 0.1
 */
#define CUMEM_TYPE_TENSOR (cumem_tensor_get_type ())
CUMEM_AVAILABLE_IN_0_1
G_DECLARE_FINAL_TYPE (CumemTensor, cumem_tensor, CUMEM, TENSOR, GObject)

CUMEM_AVAILABLE_IN_0_1
CumemTensor *cumem_tensor_new (CumemMemory *memory, CumemDType dtype, const gint64 *shape, gsize rank, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemTensor *cumem_tensor_new_strided (CumemMemory *memory, CumemDType dtype, const gint64 *shape, gsize rank,
                                       const gint64 *strides, gsize n_strides, gsize offset, GError **error);
CUMEM_AVAILABLE_IN_0_2
CumemTensor *cumem_tensor_new_empty (CumemPool *pool, CumemDType dtype, const gint64 *shape, gsize rank,
                                     CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemTensor *cumem_tensor_new_pitched (CumemContext *context, CumemDType dtype, const gint64 *shape, gsize rank,
                                       GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemTensor *cumem_tensor_new_for_address (CumemContext *context, guint64 address, CumemDType dtype,
                                           const gint64 *shape, gsize rank, const gint64 *strides, gsize n_strides,
                                           CumemAccess access, GObject *owner, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemTensor *cumem_tensor_new_for_cuda_address (CumemContext *context, guint64 address, CumemDType dtype,
                                                const gint64 *shape, gsize rank, const gint64 *strides, gsize n_strides,
                                                CumemAccess access, GObject *owner, guint64 producer_stream,
                                                CumemStream *foreign, GError **error);

CUMEM_AVAILABLE_IN_0_1
CumemMemory *cumem_tensor_get_memory (CumemTensor *self);
CUMEM_AVAILABLE_IN_0_1
CumemDType cumem_tensor_get_dtype (CumemTensor *self);
CUMEM_AVAILABLE_IN_0_1
guint cumem_tensor_get_rank (CumemTensor *self);
CUMEM_AVAILABLE_IN_0_1
const gint64 *cumem_tensor_get_shape (CumemTensor *self, gsize *rank);
CUMEM_AVAILABLE_IN_0_1
const gint64 *cumem_tensor_get_strides (CumemTensor *self, gsize *rank);
CUMEM_AVAILABLE_IN_0_1
gsize cumem_tensor_get_offset (CumemTensor *self);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_tensor_get_address (CumemTensor *self);
CUMEM_AVAILABLE_IN_0_1
gsize cumem_tensor_get_n_elements (CumemTensor *self);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_tensor_is_contiguous (CumemTensor *self);

CUMEM_AVAILABLE_IN_0_1
CumemTensor *cumem_tensor_slice (CumemTensor *self, guint axis, gint64 start, gint64 stop, gint64 step, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemTensor *cumem_tensor_select (CumemTensor *self, guint axis, gint64 index, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemTensor *cumem_tensor_transpose (CumemTensor *self, guint axis, guint other_axis, GError **error);

CUMEM_AVAILABLE_IN_0_1
gboolean cumem_tensor_copy_from (CumemTensor *self, CumemTensor *source, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_2
void cumem_tensor_copy_from_async (CumemTensor *self, CumemTensor *source, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_tensor_copy_from_finish (CumemTensor *self, GAsyncResult *result, GError **error);

CUMEM_AVAILABLE_IN_0_2
gboolean cumem_tensor_write_bytes (CumemTensor *self, GBytes *bytes, GError **error);
CUMEM_AVAILABLE_IN_0_2
void cumem_tensor_write_bytes_async (CumemTensor *self, GBytes *bytes, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_tensor_write_bytes_finish (CumemTensor *self, GAsyncResult *result, GError **error);
CUMEM_AVAILABLE_IN_0_2
GBytes *cumem_tensor_read_bytes (CumemTensor *self, GError **error);
CUMEM_AVAILABLE_IN_0_2
void cumem_tensor_read_bytes_async (CumemTensor *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                    gpointer user_data);
CUMEM_AVAILABLE_IN_0_2
GBytes *cumem_tensor_read_bytes_finish (CumemTensor *self, GAsyncResult *result, GError **error);

CUMEM_AVAILABLE_IN_0_1
gboolean cumem_tensor_set (CumemTensor *self, GBytes *pattern, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_tensor_close (CumemTensor *self);

G_END_DECLS
