/* The plugin, with its one element: cumempin passes buffers through, and offers pinned memory upstream. */
#include "config.h"

#include <cumem/gst/cumem-gst.h>
#include <gst/base/gstbasetransform.h>

G_DECLARE_FINAL_TYPE (CumemGstPin, cumem_gst_pin, CUMEM_GST, PIN, GstBaseTransform)

struct _CumemGstPin
{
  GstBaseTransform parent_instance;

  CumemContext *context; /* NULL for the default one; guarded by the object's lock */
};

enum
{
  PROP_CONTEXT = 1,
};

G_DEFINE_FINAL_TYPE (CumemGstPin, cumem_gst_pin, GST_TYPE_BASE_TRANSFORM)

/* (transfer full) (nullable) */
static CumemContext *
dup_context (CumemGstPin *self)
{
  CumemContext *context = NULL;

  GST_OBJECT_LOCK (self);
  g_set_object (&context, self->context);
  GST_OBJECT_UNLOCK (self);
  return context;
}

static gboolean
start (GstBaseTransform *transform)
{
  g_autoptr (CumemContext) context = dup_context (CUMEM_GST_PIN (transform));
  g_autoptr (GError) error = NULL;

  if (context != NULL || cumem_context_get_default (&error) != NULL)
    return TRUE;

  GST_ELEMENT_ERROR (transform, RESOURCE, OPEN_READ_WRITE, ("%s", error->message), (NULL));
  return FALSE;
}

/* In place of the pools from downstream, with as many buffers as that needs. */
static void
offer_pool (GstQuery *query, CumemContext *context, GstCaps *caps, gboolean need_pool)
{
  g_autoptr (GstBufferPool) pool = NULL;
  guint min_buffers = 0;
  GstVideoInfo info;

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &min_buffers, NULL);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);

  if (!gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw") ||
      !gst_video_info_from_caps (&info, caps))
    return;

  if (need_pool)
    {
      pool = cumem_gst_buffer_pool_new (context);

      GstStructure *config = gst_buffer_pool_get_config (pool);
      gst_buffer_pool_config_set_params (config, caps, info.size, min_buffers, 0);
      gst_buffer_pool_set_config (pool, config);
    }
  gst_query_add_allocation_pool (query, pool, info.size, min_buffers, 0);
}

/* In place of the first allocator from downstream, with the alignment that that needs. */
static void
offer_allocator (GstQuery *query, CumemContext *context)
{
  g_autoptr (GstAllocator) allocator = cumem_gst_allocator_new (context);
  GstAllocationParams params;

  if (gst_query_get_n_allocation_params (query) == 0)
    gst_query_add_allocation_param (query, allocator, NULL);
  gst_query_parse_nth_allocation_param (query, 0, NULL, &params);
  gst_query_set_nth_allocation_param (query, 0, allocator, &params);
}

static gboolean
propose_allocation (GstBaseTransform *transform, GstQuery *decided, GstQuery *query)
{
  g_autoptr (CumemContext) context = dup_context (CUMEM_GST_PIN (transform));
  gboolean answered = gst_pad_peer_query (transform->srcpad, query);
  gboolean need_pool = FALSE;
  GstCaps *caps = NULL;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (caps == NULL || !gst_caps_is_fixed (caps) ||
      !gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
    return answered;

  offer_pool (query, context, caps, need_pool);
  offer_allocator (query, context);
  return TRUE;
}

static void
cumem_gst_pin_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_take_object (value, dup_context (CUMEM_GST_PIN (object)));
}

static void
cumem_gst_pin_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CumemGstPin *self = CUMEM_GST_PIN (object);

  GST_OBJECT_LOCK (self);
  g_set_object (&self->context, g_value_get_object (value));
  GST_OBJECT_UNLOCK (self);
}

static void
cumem_gst_pin_finalize (GObject *object)
{
  g_clear_object (&CUMEM_GST_PIN (object)->context);
  G_OBJECT_CLASS (cumem_gst_pin_parent_class)->finalize (object);
}

static void
cumem_gst_pin_class_init (CumemGstPinClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  static GstStaticPadTemplate source =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->get_property = cumem_gst_pin_get_property;
  object_class->set_property = cumem_gst_pin_set_property;
  object_class->finalize = cumem_gst_pin_finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->start = start;
  GST_BASE_TRANSFORM_CLASS (klass)->propose_allocation = propose_allocation;

  g_object_class_install_property (
      object_class, PROP_CONTEXT,
      g_param_spec_object ("context", "Context", "The CumemContext to allocate in, or NULL for the default one",
                           CUMEM_TYPE_CONTEXT, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));

  gst_element_class_add_static_pad_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &source);
  gst_element_class_set_static_metadata (element_class, "Pinned memory", "Generic",
                                         "Offers page-locked memory upstream, for fast uploads to a GPU", "Cumem");
}

static void
cumem_gst_pin_init (CumemGstPin *self)
{
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), TRUE);
}

static gboolean
register_elements (GstPlugin *plugin)
{
  return gst_element_register (plugin, "cumempin", GST_RANK_NONE, cumem_gst_pin_get_type ());
}

#define PACKAGE GETTEXT_PACKAGE

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cumem, "CUDA memory from Cumem", register_elements,
                   CUMEM_VERSION_STRING, "MIT/X11", "Cumem", "Unknown package origin")
