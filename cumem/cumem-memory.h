#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-range.h>
#include <cumem/cumem-stream.h>
#include <cumem/cumem-types.h>

G_BEGIN_DECLS

/**
 * CUMEM_TYPE_MEMORY:
 *
 * The #GType of #CumemMemory.
 *
 * Since: 0.1
 */
#define CUMEM_TYPE_MEMORY (cumem_memory_get_type ())
CUMEM_AVAILABLE_IN_0_1
G_DECLARE_INTERFACE (CumemMemory, cumem_memory, CUMEM, MEMORY, GObject)

/**
 * CumemMemoryInterface:
 * @parent_iface: the parent interface
 * @get_storage: returns the built-in memory that holds the bytes, always the same one
 * @copy_from: overrides cumem_memory_copy_from(); chain up by calling it on the storage
 * @set: overrides cumem_memory_set(), and with it the typed fills; chain up likewise
 *
 * The virtual methods of #CumemMemory. Only @get_storage is required. They run on the caller's thread.
 *
 * Since: 0.1
 */
struct _CumemMemoryInterface
{
  GTypeInterface parent_iface;

  CumemMemory *(*get_storage) (CumemMemory *self);
  gboolean (*copy_from) (CumemMemory *self, CumemMemory *source, CumemStream *stream, GError **error);
  gboolean (*set) (CumemMemory *self, GBytes *pattern, CumemStream *stream, GError **error);
};

CUMEM_AVAILABLE_IN_0_1
CumemMemory *cumem_memory_get_storage (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_1
CumemContext *cumem_memory_get_context (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_1
gsize cumem_memory_get_size (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_memory_get_address (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_2
guint64 cumem_memory_get_device_address (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_1
CumemMemoryKind cumem_memory_get_kind (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_is_read_only (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_is_closed (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_memory_is_exclusive (CumemMemory *self);
CUMEM_AVAILABLE_IN_0_1
CumemMemory *cumem_memory_view (CumemMemory *self, gsize offset, gsize size, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_close (CumemMemory *self);

CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_copy_from (CumemMemory *self, CumemMemory *source, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_copy_from_async (CumemMemory *self, CumemMemory *source, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_copy_from_finish (CumemMemory *self, GAsyncResult *result, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_copy_ranges (CumemMemory *self, CumemMemory *source, const CumemRange *ranges, gsize n_ranges,
                                   CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_copy_ranges_bytes (CumemMemory *self, CumemMemory *source, GBytes *ranges, CumemStream *stream,
                                         GError **error);

CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set (CumemMemory *self, GBytes *pattern, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_set_async (CumemMemory *self, GBytes *pattern, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_finish (CumemMemory *self, GAsyncResult *result, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_uint8 (CumemMemory *self, guint8 value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_int8 (CumemMemory *self, gint8 value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_uint16 (CumemMemory *self, guint16 value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_int16 (CumemMemory *self, gint16 value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_uint32 (CumemMemory *self, guint32 value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_int32 (CumemMemory *self, gint32 value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_uint64 (CumemMemory *self, guint64 value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_int64 (CumemMemory *self, gint64 value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_float (CumemMemory *self, gfloat value, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_set_double (CumemMemory *self, gdouble value, CumemStream *stream, GError **error);

CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_write (CumemMemory *self, gsize offset, gconstpointer data, gsize size, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_read (CumemMemory *self, gsize offset, gpointer data, gsize size, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_write_bytes (CumemMemory *self, gsize offset, GBytes *bytes, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_write_bytes_async (CumemMemory *self, gsize offset, GBytes *bytes, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_write_bytes_finish (CumemMemory *self, GAsyncResult *result, GError **error);
CUMEM_AVAILABLE_IN_0_1
GBytes *cumem_memory_read_bytes (CumemMemory *self, gsize offset, gsize size, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_read_bytes_async (CumemMemory *self, gsize offset, gsize size, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
GBytes *cumem_memory_read_bytes_finish (CumemMemory *self, GAsyncResult *result, GError **error);

CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_load_file (CumemMemory *self, GFile *file, goffset file_offset, GCancellable *cancellable,
                                 GFileProgressCallback progress, gpointer progress_data, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_load_file_async (CumemMemory *self, GFile *file, goffset file_offset, GCancellable *cancellable,
                                   GFileProgressCallback progress, gpointer progress_data,
                                   GDestroyNotify progress_destroy, GAsyncReadyCallback callback, gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_load_file_finish (CumemMemory *self, GAsyncResult *result, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_save_file (CumemMemory *self, GFile *file, GCancellable *cancellable,
                                 GFileProgressCallback progress, gpointer progress_data, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_save_file_async (CumemMemory *self, GFile *file, GCancellable *cancellable,
                                   GFileProgressCallback progress, gpointer progress_data,
                                   GDestroyNotify progress_destroy, GAsyncReadyCallback callback, gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_save_file_finish (CumemMemory *self, GAsyncResult *result, GError **error);

CUMEM_AVAILABLE_IN_0_1
gpointer cumem_memory_map (CumemMemory *self, CumemAccess access, GError **error);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_memory_map_address (CumemMemory *self, CumemAccess access, GError **error);
CUMEM_AVAILABLE_IN_0_2
GBytes *cumem_memory_map_bytes (CumemMemory *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_unmap (CumemMemory *self, CumemAccess access);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_begin_access (CumemMemory *self, CumemAccess access, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_end_access (CumemMemory *self, CumemAccess access, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_synchronize (CumemMemory *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_memory_synchronize_async (CumemMemory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_memory_synchronize_finish (CumemMemory *self, GAsyncResult *result, GError **error);

/**
 * CumemAccessGuard:
 *
 * An open bracket that g_autoptr() closes. See cumem_access_guard_new().
 *
 * Since: 0.1
 */
typedef struct _CumemAccessGuard CumemAccessGuard;

CUMEM_AVAILABLE_IN_0_1
CumemAccessGuard *cumem_access_guard_new (CumemMemory *memory, CumemAccess access, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_access_guard_free (CumemAccessGuard *guard);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemAccessGuard, cumem_access_guard_free)

G_END_DECLS
