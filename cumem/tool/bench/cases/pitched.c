/* The benchmark that copies images between pitched and packed layouts. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

#define PITCH_ALIGNMENT 512

typedef struct
{
  BenchPair pair;
  BaselinePlane to, from;
  gsize width, height;
  CumemTensor *destination, *source;
} Image;

static void
image_clear (Image *image)
{
  g_clear_object (&image->destination);
  g_clear_object (&image->source);
  bench_pair_clear (&image->pair);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Image, image_clear)

static CumemTensor *
describe (const Image *image, CumemMemory *memory, gsize pitch, BaselinePlane *plane, GError **error)
{
  const gint64 shape[] = { (gint64) image->height, (gint64) image->width };
  const gint64 strides[] = { (gint64) pitch, 1 };

  *plane = (BaselinePlane){ cumem_memory_get_address (memory), pitch, CUMEM_IS_DEVICE_MEMORY (memory) };
  return cumem_tensor_new_strided (memory, CUMEM_DTYPE_UINT8, shape, 2, strides, 2, 0, error);
}

static gboolean
copy_image (gpointer job, GError **error)
{
  const Image *image = job;

  return cumem_tensor_copy_from (image->destination, image->source, NULL, error);
}

static gboolean
copy_image_by_driver (gpointer job, GError **error)
{
  const Image *image = job;

  return baseline_copy_2d (image->pair.bench->baseline, &image->to, &image->from, image->width, image->height, error);
}

static gboolean
check_image (gpointer job, GError **error)
{
  const Image *image = job;
  const guint8 *data = bench_fetch (image->pair.bench, image->pair.destination, error);

  if (data == NULL)
    return FALSE;

  for (gsize y = 0; y < image->height; y++)
    if (memcmp (data + y * image->to.pitch, image->pair.bench->random + y * image->from.pitch, image->width) != 0)
      return tool_fail_mismatch (error);
  return TRUE;
}

/* An image is pitched on the device and packed on the host; within the device it is packed by the copy. */
static gboolean
measure_image (Bench *bench, CumemMemoryKind to, CumemMemoryKind from, gsize width, gsize height, GError **error)
{
  gsize pitch = (width / PITCH_ALIGNMENT + 1) * PITCH_ALIGNMENT;
  gboolean packs = from == CUMEM_MEMORY_KIND_DEVICE;
  g_auto (Image) image = { .width = width, .height = MIN (height, bench->size / pitch) };
  g_autofree char *name =
      g_strdup_printf ("%s->%s-%zux%zu", bench_get_kind_name (from), bench_get_kind_name (to), width, image.height);

  if (!bench_pair_init (&image.pair, bench, to, from, pitch * image.height, error))
    return FALSE;
  image.source = describe (&image, image.pair.source, packs ? pitch : width, &image.from, error);
  if (image.source == NULL)
    return FALSE;
  image.destination = describe (&image, image.pair.destination, packs ? width : pitch, &image.to, error);

  return image.destination != NULL &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = width * image.height,
                            .unit = BENCH_UNIT_TIME,
                            .target = BENCH_TARGET_CLOSE,
                            .job = &image,
                            .sides = { { "cumem", copy_image }, { "driver", copy_image_by_driver } },
                            .brief = TRUE,
                            .output = image.pair.destination,
                            .check = check_image,
                        },
                        error);
}

gboolean
bench_pitched (Bench *bench, GError **error)
{
  static const struct
  {
    CumemMemoryKind to, from;
  } ways[] = {
    { CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_DEVICE }, { CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_PINNED },
    { CUMEM_MEMORY_KIND_PINNED, CUMEM_MEMORY_KIND_DEVICE }, { CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_HOST },
    { CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_DEVICE },
  };
  static const struct
  {
    gsize width, height;
  } shapes[] = {
    { 64, 64 }, { 16, 65536 }, { 64, 65536 }, { 256, 65536 }, { 1001, 1000 }, { 1920, 1080 }, { 15360, 2160 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (shapes); j++)
      if (!measure_image (bench, ways[i].to, ways[i].from, shapes[j].width, shapes[j].height, error))
        return FALSE;
  return TRUE;
}
