#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-event.h>
#include <cumem/cumem-types.h>

G_BEGIN_DECLS

/**
 * CUMEM_TYPE_STREAM:
 *
 * The #GType of #CumemStream.
 *
 * Since: 0.1
 */
#define CUMEM_TYPE_STREAM (cumem_stream_get_type ())
CUMEM_AVAILABLE_IN_0_1
G_DECLARE_FINAL_TYPE (CumemStream, cumem_stream, CUMEM, STREAM, GObject)

/**
 * CumemStreamFunc:
 * @user_data: what was given to cumem_stream_call()
 *
 * A function that runs in stream order, on a thread of the driver. It must not call CUDA or Cumem.
 *
 * Since: 0.1
 */
typedef void (*CumemStreamFunc) (gpointer user_data);

CUMEM_AVAILABLE_IN_0_1
CumemStream *cumem_stream_new (CumemContext *context, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemStream *cumem_stream_new_full (CumemContext *context, gint priority, GError **error);
CUMEM_AVAILABLE_IN_0_2
CumemStream *cumem_stream_new_detached (CumemContext *context, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemStream *cumem_stream_new_wrapped (CumemContext *context, guint64 handle, GObject *owner, GError **error);

CUMEM_AVAILABLE_IN_0_1
CumemContext *cumem_stream_get_context (CumemStream *self);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_stream_get_handle (CumemStream *self);
CUMEM_AVAILABLE_IN_0_1
gint cumem_stream_get_priority (CumemStream *self);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_stream_is_detached (CumemStream *self);

CUMEM_AVAILABLE_IN_0_2
gboolean cumem_stream_join (CumemStream *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_stream_query (CumemStream *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_stream_synchronize (CumemStream *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_stream_synchronize_async (CumemStream *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_stream_synchronize_finish (CumemStream *self, GAsyncResult *result, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemEvent *cumem_stream_record (CumemStream *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_stream_wait (CumemStream *self, CumemEvent *event, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_stream_call (CumemStream *self, CumemStreamFunc func, gpointer user_data, GDestroyNotify destroy,
                            GError **error);

G_END_DECLS
