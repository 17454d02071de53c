/* Makes and compares test data on several threads, since one takes far longer than the copies under test. */
#include "config.h"

#include <time.h>

#include "cumem/tool/tool.h"

#define MAX_THREADS 16
#define BYTES_PER_THREAD (16 * MIB)

typedef struct
{
  ToolThreadFunc func;
  gpointer data;
  guint index;
  GThread *thread;
  GError *error;
} Worker;

typedef struct
{
  guint8 *target;
  const guint8 *actual, *expected;
  gsize size;
  guint n_parts;
} Parts;

double
tool_now (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec + (double) now.tv_nsec * 1e-9;
}

static gpointer
work (gpointer data)
{
  Worker *worker = data;

  worker->func (worker->index, worker->data, &worker->error);
  return NULL;
}

gboolean
tool_run_threads (guint n_threads, ToolThreadFunc func, gpointer data, GError **error)
{
  g_autofree Worker *workers = g_new0 (Worker, n_threads);
  gboolean ok = TRUE;

  for (guint i = 0; i < n_threads; i++)
    {
      workers[i] = (Worker){ .func = func, .data = data, .index = i };
      if (i + 1 < n_threads)
        workers[i].thread = g_thread_try_new ("cumem-tool", work, &workers[i], NULL);
      if (workers[i].thread == NULL)
        work (&workers[i]);
    }

  for (guint i = 0; i < n_threads; i++)
    {
      if (workers[i].thread != NULL)
        g_thread_join (workers[i].thread);
      if (workers[i].error != NULL)
        {
          g_propagate_error (ok ? error : NULL, workers[i].error);
          ok = FALSE;
        }
    }
  return ok;
}

static guint
count_threads (gsize size)
{
  if (size <= BYTES_PER_THREAD)
    return 1;
  return (guint) MIN (size / BYTES_PER_THREAD, MIN (g_get_num_processors (), MAX_THREADS));
}

/* Where a thread's part starts: at a whole word, and at the end for the one past the last. */
static gsize
part_start (const Parts *parts, guint index)
{
  if (index == parts->n_parts)
    return parts->size;
  return parts->size / sizeof (guint64) / parts->n_parts * index * sizeof (guint64);
}

/* A hash of the position, so that any part can be made alone. */
static guint64
random_word (guint64 position)
{
  guint64 word = (position + 1) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  word = (word ^ (word >> 30)) * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9);
  word = (word ^ (word >> 27)) * G_GUINT64_CONSTANT (0x94d049bb133111eb);
  return word ^ (word >> 31);
}

static gboolean
fill_part (guint index, gpointer data, GError **error)
{
  const Parts *parts = data;
  gsize end = part_start (parts, index + 1);
  gsize at = part_start (parts, index);
  guint64 word;

  for (; at + sizeof word <= end; at += sizeof word)
    {
      word = random_word (at);
      memcpy (parts->target + at, &word, sizeof word);
    }
  word = random_word (at);
  memcpy (parts->target + at, &word, end - at);
  return TRUE;
}

gboolean
tool_fail_allocation (gsize size, GError **error)
{
  g_autofree char *amount = tool_format_size (size);

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY, _ ("Cannot allocate %s of ordinary memory"), amount);
  return FALSE;
}

guint8 *
tool_allocate (gsize size, GError **error)
{
  guint8 *data = g_try_malloc (MAX (size, 1));

  if (data == NULL)
    tool_fail_allocation (size, error);
  return data;
}

guint8 *
tool_allocate_random (gsize size, GError **error)
{
  Parts parts = { .target = tool_allocate (size, error), .size = size, .n_parts = count_threads (size) };

  if (parts.target != NULL)
    tool_run_threads (parts.n_parts, fill_part, &parts, NULL);
  return parts.target;
}

CumemMemory *
tool_wrap (CumemContext *context, CumemMemoryKind kind, guint8 *data, gsize size, GError **error)
{
  g_autoptr (GObject) owner = g_object_new (G_TYPE_OBJECT, NULL);

  g_object_set_data_full (owner, "data", data, g_free);
  if (kind == CUMEM_MEMORY_KIND_HOST)
    return CUMEM_MEMORY (
        cumem_host_memory_new_for_address (context, (guintptr) data, size, CUMEM_ACCESS_READ_WRITE, owner, error));
  return CUMEM_MEMORY (
      cumem_registered_memory_new_for_address (context, (guintptr) data, size, CUMEM_ACCESS_READ_WRITE, owner, error));
}

gboolean
tool_fail_mismatch (GError **error)
{
  g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_FAILED, _ ("The bytes that came back differ from those sent"));
  return FALSE;
}

static gboolean
compare_part (guint index, gpointer data, GError **error)
{
  const Parts *parts = data;
  gsize start = part_start (parts, index);

  if (memcmp (parts->actual + start, parts->expected + start, part_start (parts, index + 1) - start) == 0)
    return TRUE;
  return tool_fail_mismatch (error);
}

gboolean
tool_compare (const guint8 *actual, const guint8 *expected, gsize size, GError **error)
{
  Parts parts = { .actual = actual, .expected = expected, .size = size, .n_parts = count_threads (size) };

  return tool_run_threads (parts.n_parts, compare_part, &parts, error);
}
