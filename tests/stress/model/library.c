#include "config.h"

#include "cumem/objects/context/cumem-context-private.h"
#include "tests/stress/model/model.h"

#include <string.h>

#define STAGING_SIZE (256 * KIB)
#define MAX_KERNELS 128
#define MAX_DELAY_US 600

#define assert_cuda(library, call) g_assert_cmpint ((library)->driver->call, ==, CUDA_SUCCESS)

typedef struct
{
  Slot range;
  guint stream;
  guint followers;  /* the streams whose later work comes after it */
  guint8 *staged;   /* what it copies from or to; NULL for a memset */
  guint8 *expected; /* NULL if it writes */
  guint64 address;
  guint delay_us;
} Kernel;

/* Something to do on a stream, with its context current. With no kernel it is a wait. */
typedef struct
{
  Library *library;
  guint stream;
  const Kernel *kernel;
} Request;

static void
push (Library *library, guint context)
{
  assert_cuda (library, CtxPushCurrent ((CUcontext) (guintptr) cumem_context_get_handle (library->contexts[context])));
}

static void
pop (Library *library)
{
  CUcontext popped;

  assert_cuda (library, CtxPopCurrent (&popped));
}

static CUstream
get_handle (Library *library, guint stream)
{
  return (CUstream) (guintptr) cumem_stream_get_handle (library->streams[stream]);
}

/* One for the process, since a GPU takes long to make it. */
static CumemContext *
get_wrapped_context (Library *library)
{
  static CumemContext *wrapped;
  CUcontext handle;

  if (wrapped != NULL)
    return wrapped;

  assert_cuda (library, CtxCreate (&handle, NULL, 0, 0, cumem_context_get_gpu (test_context ())->device_info.device));
  pop (library);
  test_ok (wrapped = cumem_context_new_wrapped ((guintptr) handle, NULL, &error));
  return wrapped;
}

typedef struct
{
  const CumemDriver *driver;
  CUstream handle;
} SideStream;

static void
side_stream_free (gpointer data)
{
  g_autofree SideStream *side = data;

  assert_cuda (side, StreamDestroy (side->handle));
}

static CumemStream *
side_stream_new (Library *library, guint context)
{
  g_autoptr (GObject) owner = g_object_new (G_TYPE_OBJECT, NULL);
  SideStream *side = g_new (SideStream, 1);
  CumemStream *stream;

  side->driver = library->driver;
  push (library, context);
  assert_cuda (library, StreamCreateWithPriority (&side->handle, CU_STREAM_NON_BLOCKING, 0));
  pop (library);
  g_object_set_data_full (owner, "stream", side, side_stream_free);
  test_ok (stream = cumem_stream_new_wrapped (library->contexts[context], (guintptr) side->handle, owner, &error));
  return stream;
}

Library *
library_new (CumemStream *stream)
{
  Library *library = g_new0 (Library, 1);

  library->driver = cumem_context_get_gpu (test_context ())->driver;
  library->contexts[PRIMARY] = test_context ();
  library->contexts[WRAPPED] = get_wrapped_context (library);
  for (guint context = 0; context < N_CONTEXTS; context++)
    {
      for (guint kind = LEGACY; kind <= SECOND_THREAD; kind++)
        test_ok (library->streams[STREAM_ID (context, kind)] =
                     cumem_stream_new_wrapped (library->contexts[context], kind == LEGACY ? 1 : 2, NULL, &error));
      library->streams[STREAM_ID (context, SIDE)] = side_stream_new (library, context);
    }
  library->streams[STREAM_ID (PRIMARY, MADE_BY_CUMEM)] = g_object_ref (stream);
  test_ok (library->streams[STREAM_ID (WRAPPED, MADE_BY_CUMEM)] =
               cumem_stream_new (library->contexts[WRAPPED], &error));
  return library;
}

void
library_free (Library *library)
{
  /* The wrapped context stays, but not the scratch memory that this run has left in it. */
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    if (kind != CUMEM_MEMORY_KIND_REGISTERED)
      test_ok (cumem_pool_trim (cumem_context_get_pool (library->contexts[WRAPPED], kind), &error));
  for (guint i = 0; i < N_LIBRARY_STREAMS; i++)
    g_object_unref (library->streams[i]);
  g_free (library);
}

static void
sleep_for (void *microseconds)
{
  g_usleep (GPOINTER_TO_UINT (microseconds));
}

static void
queue_kernel (Library *library, const Kernel *kernel)
{
  CUstream stream = get_handle (library, kernel->stream);
  gsize size = kernel->range.size;

  if (kernel->delay_us > 0)
    assert_cuda (library, LaunchHostFunc (stream, sleep_for, GUINT_TO_POINTER (kernel->delay_us)));

  if (kernel->expected != NULL)
    assert_cuda (library, MemcpyAsync ((guintptr) kernel->staged, kernel->address, size, stream));
  else if (kernel->staged != NULL)
    assert_cuda (library, MemcpyAsync (kernel->address, (guintptr) kernel->staged, size, stream));
  else
    assert_cuda (library, MemsetD8Async (kernel->address, kernel->range.bytes[0], size, stream));
}

static void
serve (const Request *request)
{
  Library *library = request->library;

  push (library, request->stream / STREAMS_PER_CONTEXT);
  if (request->kernel != NULL)
    queue_kernel (library, request->kernel);
  else
    assert_cuda (library, StreamSynchronize (get_handle (library, request->stream)));
  pop (library);
}

static void
serve_and_reply (gpointer request, gpointer replies)
{
  serve (request);
  g_async_queue_push (replies, request);
}

static void
run_on_stream (Worker *worker, guint stream, const Kernel *kernel)
{
  Request request = { worker->model->library, stream, kernel };

  if (stream % STREAMS_PER_CONTEXT != SECOND_THREAD)
    {
      serve (&request);
      return;
    }
  test_ok (g_thread_pool_push (worker->user.second_thread, &request, &error));
  g_async_queue_pop (worker->user.replies);
}

void
library_launch (Worker *worker, guint stream, const Slot *slot, guint context, guint64 address, gboolean writes)
{
  LibraryUser *user = &worker->user;
  Kernel *kernel = g_new0 (Kernel, 1);

  if (user->staging_used + slot->size > STAGING_SIZE || user->kernels.length >= MAX_KERNELS)
    {
      library_synchronize (worker, ALL_STREAMS);
      user->staging_used = 0;
    }

  *kernel = (Kernel){ slot_copy_range (slot), stream, STREAM_BIT (stream), .address = address };
  kernel->delay_us = one_in (worker, 3) ? random_below (worker, MAX_DELAY_US) : 0;

  /* Only a copy is sure to reach the memory of another context. */
  if (writes && context == stream / STREAMS_PER_CONTEXT && one_in (worker, 2))
    memset (slot->bytes, (int) random_below (worker, 256), slot->size);
  else
    {
      kernel->staged = user->staging + user->staging_used;
      user->staging_used += slot->size;
      test_random_fill (kernel->staged, slot->size, g_rand_int (worker->rand));
      if (writes)
        memcpy (slot->bytes, kernel->staged, slot->size);
      else
        kernel->expected = g_memdup2 (slot->bytes, slot->size);
    }

  run_on_stream (worker, stream, kernel);
  g_queue_push_tail (&user->kernels, kernel);
}

static void
kernel_end (Worker *worker, Kernel *kernel)
{
  static const char *const names[STREAMS_PER_CONTEXT] = {
    "the legacy stream", "the per-thread stream",    "a second thread's stream",
    "a side stream",     "a stream that Cumem made",
  };

  if (kernel->expected != NULL)
    {
      g_autofree char *where = g_strdup_printf (
          "%s, a kernel on %s in the %s context", worker->where, names[kernel->stream % STREAMS_PER_CONTEXT],
          kernel->stream / STREAMS_PER_CONTEXT == PRIMARY ? "primary" : "wrapped");

      test_assert_same_at (where, kernel->staged, kernel->expected, kernel->range.size);
    }
  slot_clear (&kernel->range);
  g_free (kernel->expected);
  g_free (kernel);
}

void
library_synchronize (Worker *worker, guint streams)
{
  GQueue *kernels = &worker->user.kernels;
  guint idle = 0;

  for (guint n = kernels->length; n > 0; n--)
    {
      Kernel *kernel = g_queue_pop_head (kernels);
      guint bit = STREAM_BIT (kernel->stream);

      if (!(streams & bit))
        {
          g_queue_push_tail (kernels, kernel);
          continue;
        }
      if (!(idle & bit))
        run_on_stream (worker, kernel->stream, NULL);
      idle |= bit;
      kernel_end (worker, kernel);
    }
}

guint
library_find_conflicts (Worker *worker, const Slot *slot, gboolean writes, guint streams)
{
  guint found = 0;

  for (GList *link = worker->user.kernels.head; link != NULL; link = link->next)
    {
      const Kernel *kernel = link->data;

      if ((writes || kernel->expected == NULL) && (streams & ~kernel->followers) &&
          slots_overlap (&kernel->range, slot))
        found |= STREAM_BIT (kernel->stream);
    }
  return found;
}

void
library_note_order (Worker *worker, const Slot *slot, guint streams)
{
  for (GList *link = worker->user.kernels.head; link != NULL; link = link->next)
    {
      Kernel *kernel = link->data;

      if (slots_overlap (&kernel->range, slot) && slot->bytes <= kernel->range.bytes &&
          kernel->range.bytes + kernel->range.size <= slot->bytes + slot->size)
        kernel->followers |= streams;
    }
}

void
library_start (Worker *worker)
{
  Library *library = worker->model->library;
  LibraryUser *user = &worker->user;

  user->replies = g_async_queue_new ();
  test_ok (user->second_thread = g_thread_pool_new (serve_and_reply, user->replies, 1, TRUE, &error));
  push (library, PRIMARY);
  assert_cuda (library, MemHostAlloc ((void **) &user->staging, STAGING_SIZE, CU_MEMHOSTALLOC_PORTABLE));
  pop (library);

  for (guint i = 0; i < N_CELLS; i++)
    {
      Cell *cell = &user->cells[i];

      *cell = (Cell){ i % N_CONTEXTS, .array = g_rc_box_alloc0 (CELL_SIZE) };
      push (library, cell->context);
      assert_cuda (library, MemAlloc (&cell->address, CELL_SIZE));
      assert_cuda (library, MemsetD8Async (cell->address, 0, CELL_SIZE, CU_STREAM_PER_THREAD));
      assert_cuda (library, StreamSynchronize (CU_STREAM_PER_THREAD));
      pop (library);
    }
}

void
library_stop (Worker *worker)
{
  Library *library = worker->model->library;
  LibraryUser *user = &worker->user;

  /* The imports have ended, so the library finds Cumem's last writes in its memory. */
  library_synchronize (worker, ALL_STREAMS);
  for (guint i = 0; i < N_CELLS; i++)
    {
      Cell *cell = &user->cells[i];
      g_auto (Slot) all = { NULL, cell->array, cell->array, CELL_SIZE };

      test_eventually (g_atomic_int_get (&cell->imports) == 0);
      library_launch (worker, STREAM_ID (cell->context, SIDE), &all, cell->context, cell->address, FALSE);
      library_synchronize (worker, ALL_STREAMS);
      push (library, cell->context);
      assert_cuda (library, MemFree (cell->address));
      pop (library);
    }

  push (library, PRIMARY);
  assert_cuda (library, MemFreeHost (user->staging));
  pop (library);
  g_thread_pool_free (user->second_thread, FALSE, TRUE);
  g_async_queue_unref (user->replies);
}
