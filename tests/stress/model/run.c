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
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      model->striped[kind] = test_memory_new (kind, MAX_WORKERS * STRIPE_SIZE);
      if (kind == CUMEM_MEMORY_KIND_REGISTERED)
        continue;
      test_ok (model->pools[kind] = cumem_pool_new (test_context (), kind, &error));
      cumem_pool_set_max_cached (model->pools[kind], MAX_CACHED);
    }
  for (guint i = 0; i < N_SHARED; i++)
    model->shared[i] = model_new_shared (model, i);
  return model;
}

void
model_free (Model *model)
{
  for (guint i = 0; i < N_SHARED; i++)
    g_object_unref (model->shared[i]);
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      if (model->pools[kind] != NULL)
        test_eventually (cumem_pool_get_used (model->pools[kind]) == 0);
      g_clear_object (&model->pools[kind]);
      g_object_unref (model->striped[kind]);
    }
  for (guint i = 0; i < N_STREAMS; i++)
    g_object_unref (model->streams[i]);
  g_mutex_clear (&model->lock);
  g_free (model);
}

void
slot_clear (Slot *slot)
{
  g_clear_object (&slot->memory);
  g_clear_pointer (&slot->array, g_rc_box_release);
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
  init_slots (worker);
  for (guint64 i = 0; i < thread->n_operations; i++)
    {
      worker_run_operation (worker);
      while (worker->pending > MAX_PENDING)
        g_main_context_iteration (context, TRUE);
    }
  while (worker->pending > 0)
    g_main_context_iteration (context, TRUE);

  worker_check_buffer (worker);
  for (guint i = 0; i < N_SLOTS; i++)
    {
      test_assert_data_at (worker->where, worker->slots[i].memory, worker->slots[i].bytes, worker->slots[i].size);
      slot_clear (&worker->slots[i]);
    }
  g_clear_object (&worker->buffer);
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
