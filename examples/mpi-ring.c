/* Passes device memory around a ring of MPI ranks: directly where the MPI is CUDA-aware, and through pinned memory
 * where it is not. Start it with `mpirun -n 2 mpi-ring`. */
#include <cumem/cumem.h>
#include <dlfcn.h>
#include <mpi.h>

#define SIZE (4 << 20)

/* Each MPI has a query of its own, and one that was built for CUDA can still have it switched off. */
static gboolean
mpi_is_cuda_aware (void)
{
  int (*query) (void) = (int (*) (void)) dlsym (RTLD_DEFAULT, "MPIX_Query_cuda_support");

  return query != NULL && query () == 1;
}

/* The ranks of a machine are assigned to its GPUs round-robin. */
static CumemContext *
open_context (GError **error)
{
  MPI_Comm machine = MPI_COMM_NULL;
  int local_rank = 0;

  MPI_Comm_split_type (MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank (machine, &local_rank);
  MPI_Comm_free (&machine);

  g_autoptr (GListModel) devices = cumem_device_list (error);
  if (devices == NULL)
    return NULL;
  if (g_list_model_get_n_items (devices) > 0)
    return cumem_context_new ((guint) local_rank % g_list_model_get_n_items (devices), error);

  CumemContext *emulated = cumem_context_get_default (error);
  return emulated != NULL ? g_object_ref (emulated) : NULL;
}

static void
send_and_receive (CumemMemory *outgoing, int to, CumemMemory *incoming, int from)
{
  /* NOLINTBEGIN(performance-no-int-to-ptr): MPI takes device addresses as pointers. */
  MPI_Sendrecv ((void *) (guintptr) cumem_memory_get_address (outgoing), SIZE, MPI_BYTE, to, 0,
                (void *) (guintptr) cumem_memory_get_address (incoming), SIZE, MPI_BYTE, from, 0, MPI_COMM_WORLD,
                MPI_STATUS_IGNORE);
  /* NOLINTEND(performance-no-int-to-ptr) */
}

/* MPI has no streams. A guard without one waits for queued work, and makes conflicting calls fail until it ends. */
static gboolean
exchange (CumemMemory *outgoing, int to, CumemMemory *incoming, int from, GError **error)
{
  g_autoptr (CumemAccessGuard) reading = cumem_access_guard_new (outgoing, CUMEM_ACCESS_READ, NULL, error);
  if (reading == NULL)
    return FALSE;
  g_autoptr (CumemAccessGuard) writing = cumem_access_guard_new (incoming, CUMEM_ACCESS_WRITE, NULL, error);
  if (writing == NULL)
    return FALSE;

  /* A CUDA-aware MPI works in the calling thread's context. */
  CumemContext *context = cumem_memory_get_context (outgoing);
  if (!cumem_context_push (context, error))
    return FALSE;
  send_and_receive (outgoing, to, incoming, from);
  return cumem_context_pop (context, error);
}

static gboolean
exchange_through_pinned (CumemMemory *outgoing, int to, CumemMemory *incoming, int from, GError **error)
{
  CumemContext *context = cumem_memory_get_context (outgoing);
  g_autoptr (CumemMemory) sent = CUMEM_MEMORY (cumem_pinned_memory_new (context, SIZE, error));
  g_autoptr (CumemMemory) received =
      sent != NULL ? CUMEM_MEMORY (cumem_pinned_memory_new (context, SIZE, error)) : NULL;

  return received != NULL && cumem_memory_copy_from (sent, outgoing, NULL, error) &&
         exchange (sent, to, received, from, error) && cumem_memory_copy_from (incoming, received, NULL, error);
}

/* MPI shares device memory through legacy IPC, which cannot take memory from a pool. */
static CumemMemory *
allocate (CumemContext *context, GError **error)
{
  return CUMEM_MEMORY (cumem_device_memory_new_full (context, SIZE, CUMEM_ALLOC_FLAGS_DEDICATED, error));
}

static guint32
get_fill_value (int rank)
{
  return 0xc0de0000 + (guint32) rank;
}

static gboolean
check (CumemMemory *memory, int sender, GError **error)
{
  g_autofree guint32 *words = g_malloc (SIZE);

  if (!cumem_memory_read (memory, 0, words, SIZE, error))
    return FALSE;
  for (gsize i = 0; i < SIZE / sizeof *words; i++)
    if (words[i] != get_fill_value (sender))
      {
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "Word %zu from rank %d is 0x%x", i, sender, words[i]);
        return FALSE;
      }
  return TRUE;
}

static gboolean
run (int rank, int n_ranks, GError **error)
{
  int next = (rank + 1) % n_ranks;
  int previous = (rank + n_ranks - 1) % n_ranks;
  g_autoptr (CumemContext) context = open_context (error);
  g_autoptr (CumemStream) stream = context != NULL ? cumem_stream_new (context, error) : NULL;
  g_autoptr (CumemMemory) outgoing = stream != NULL ? allocate (context, error) : NULL;
  g_autoptr (CumemMemory) incoming = outgoing != NULL ? allocate (context, error) : NULL;

  if (incoming == NULL || !cumem_memory_set_uint32 (outgoing, get_fill_value (rank), stream, error))
    return FALSE;

  /* No MPI can reach emulated device memory. */
  gboolean direct = !cumem_context_is_emulated (context) && mpi_is_cuda_aware ();
  if (!(direct ? exchange : exchange_through_pinned) (outgoing, next, incoming, previous, error) ||
      !check (incoming, previous, error))
    return FALSE;

  g_print ("Rank %d of %d has the device memory of rank %d, %s\n", rank, n_ranks, previous,
           direct ? "directly" : "through pinned memory");
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  int threading = 0;
  int rank = 0;
  int n_ranks = 0;

  /* Cumem has threads of its own, which never call MPI. */
  MPI_Init_thread (&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &n_ranks);

  if (!run (rank, n_ranks, &error))
    {
      g_printerr ("Rank %d: %s\n", rank, error->message);
      MPI_Abort (MPI_COMM_WORLD, 1);
    }

  MPI_Finalize ();
  return 0;
}
