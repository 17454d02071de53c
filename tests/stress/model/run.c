/* Sets up a run, starts its worker threads and checks the final contents. */

#include "config.h"

#include "tests/stress/model/model.h"

/* Small enough that blocks also go back to the driver while work on them is queued. */
#define MAX_CACHED (4 * MIB)
#define MAX_PENDING 32

typedef struct
{
  Worker worker;
  guint64 n_operations;
} WorkerThread;

CumemMemory *
model_new_shared (Model *model, guint index)
{
  CumemMemoryKind kind = index % 2 == 0 ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED;
  CumemMemory *memory;

  test_ok (memory = cumem_pool_alloc (model->pools[kind], SHARED_SIZE, 0, model->streams[index], &error));
  test_ok (cumem_memory_set_uint8 (memory, index, model->streams[index], &error));
  return memory;
}

Model *
model_new (void)
{
  Model *model = g_new0 (Model, 1);

  g_mutex_init (&model->lock);
  for (guint i = 0; i < N_STREAMS; i++)
    model->streams[i] = test_stream_new ();
  model->library = library_new (model->streams[0]);
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      model->striped[kind] = test_memory_new (kind, MAX_WORKERS * STRIPE_SIZE);
      if (kind == CUMEM_MEMORY_KIND_REGISTERED)
        continue;
      test_ok (model->pools[kind] = cumem_pool_new (test_context (), kind, &error));
      cumem_pool_set_max_cached (model->pools[kind], MAX_CACHED);
      if (kind == CUMEM_MEMORY_KIND_DEVICE || kind == CUMEM_MEMORY_KIND_PINNED)
        test_ok (model->wrapped_pools[kind] = cumem_pool_new (model->library->contexts[WRAPPED], kind, &error));
    }
  model->folder = test_folder_new (NULL);
  model->file_bytes = test_random_bytes (FILE_BYTES);
  model->file = test_folder_file (model->folder, "loaded", model->file_bytes);
  for (guint i = 0; i < N_SHARED; i++)
    model->shared[i] = model_new_shared (model, i);
  return model;
}

static void
drop_unused_pool (CumemPool *pool)
{
  test_eventually (cumem_pool_get_used (pool) == 0);
  g_object_unref (pool);
}

void
model_free (Model *model)
{
  for (guint i = 0; i < N_SHARED; i++)
    g_object_unref (model->shared[i]);
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      g_clear_pointer (&model->pools[kind], drop_unused_pool);
      g_clear_pointer (&model->wrapped_pools[kind], drop_unused_pool);
      g_object_unref (model->striped[kind]);
    }
  for (guint i = 0; i < N_STREAMS; i++)
    g_object_unref (model->streams[i]);
  library_free (model->library);
  g_object_unref (model->file);
  g_bytes_unref (model->file_bytes);
  test_folder_free (model->folder);
  g_mutex_clear (&model->lock);
  g_free (model);
}

void
slot_clear (Slot *slot)
{
  g_clear_object (&slot->memory);
  g_clear_pointer (&slot->array, g_rc_box_release);
}

Slot
slot_view (const Slot *slot, gsize offset, gsize size)
{
  return (Slot){ test_view (slot->memory, offset, size), g_rc_box_acquire (slot->array), slot->bytes + offset, size,
                 slot->striped };
}

Slot
slot_copy_range (const Slot *slot)
{
  return (Slot){ NULL, g_rc_box_acquire (slot->array), slot->bytes, slot->size, slot->striped };
}

/* The first slots start as the worker's stripes. */
static void
init_slots (Worker *worker)
{
  for (guint i = 0; i < N_SLOTS; i++)
    {
      Slot *slot = &worker->slots[i];

      if (i >= TEST_N_KINDS)
        {
          worker_allocate (worker, slot);
          continue;
        }
      slot->memory = test_view (worker->model->striped[i], worker->index * STRIPE_SIZE, STRIPE_SIZE);
      slot->bytes = slot->array = g_rc_box_alloc0 (STRIPE_SIZE);
      slot->size = STRIPE_SIZE;
      slot->striped = TRUE;
      test_ok (cumem_memory_set_uint8 (slot->memory, 0, NULL, &error));
    }
}

static gpointer
run_worker (gpointer data)
{
  WorkerThread *thread = data;
  Worker *worker = &thread->worker;
  g_autoptr (GMainContext) context = g_main_context_new ();

  g_main_context_push_thread_default (context);
  library_start (worker);
  init_slots (worker);
  worker_register_pages (worker);
  for (guint64 i = 0; i < thread->n_operations; i++)
    {
      worker_run_operation (worker);
      wait_for_calls (worker, MAX_PENDING);
    }
  for (guint i = 0; i < N_SHARES; i++)
    share_release (worker, &worker->shares[i]);
  wait_for_calls (worker, 0);

  worker_check_buffer (worker);
  worker_drop_array (worker);
  for (guint i = 0; i < G_N_ELEMENTS (worker->slots); i++)
    {
      test_assert_data_at (worker->where, worker->slots[i].memory, worker->slots[i].bytes, worker->slots[i].size);
      slot_clear (&worker->slots[i]);
    }
  g_clear_object (&worker->buffer);
  library_stop (worker);
  g_aligned_free (worker->pages);
  g_main_context_pop_thread_default (context);
  return NULL;
}

void
model_run (Model *model, guint n_workers, guint64 n_operations, guint32 seed)
{
  WorkerThread workers[MAX_WORKERS];
  GThread *threads[MAX_WORKERS];

  for (guint i = 0; i < n_workers; i++)
    {
      Worker worker = { model, i, g_rand_new_with_seed (seed + i), .buffer_bytes = g_byte_array_new () };

      worker.where = g_strdup_printf ("Seed %u, thread %u of %u", seed, i + 1, n_workers);
      workers[i] = (WorkerThread){ worker, n_operations / n_workers };
      threads[i] = g_thread_new ("model-worker", run_worker, &workers[i]);
    }
  for (guint i = 0; i < n_workers; i++)
    {
      g_thread_join (threads[i]);
      g_rand_free (workers[i].worker.rand);
      g_byte_array_unref (workers[i].worker.buffer_bytes);
      g_free (workers[i].worker.where);
    }
}
