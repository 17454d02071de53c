/* What is too large is refused at once. The whole program runs under a cap on CPU time and on memory. */

#include "config.h"

#include "tests/support/support.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define CPU_SECONDS 20
#define MEMORY_CAP (2 * GIB)
#define MAX_RANGES ((gsize) 1 << 26)

static gsize
get_ram (void)
{
  return (gsize) sysconf (_SC_PHYS_PAGES) * (gsize) sysconf (_SC_PAGESIZE);
}

static gsize
get_peak_resident_size (void)
{
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
  return usage.ru_maxrss * KIB;
}

/* Zeros that take no memory. */
static gpointer
map_zeros (gsize size)
{
  gpointer zeros = mmap (NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  g_assert_true (zeros != MAP_FAILED);
  return zeros;
}

static void
refuse_allocations (void)
{
  const gsize sizes[] = { get_ram () + 1, (gsize) 1 << 50, G_MAXSIZE };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    for (CumemAllocFlags flags = 0; flags <= CUMEM_ALLOC_FLAGS_SHAREABLE; flags++)
      {
        if (flags != CUMEM_ALLOC_FLAGS_SHAREABLE)
          test_fails_saying (cumem_host_memory_new_full (test_context (), sizes[i], flags, &error),
                             CUMEM_ERROR_OUT_OF_MEMORY, "*RAM*");
        test_fails_saying (cumem_pinned_memory_new_full (test_context (), sizes[i], flags, &error),
                           CUMEM_ERROR_OUT_OF_MEMORY, "*RAM*");
        test_fails (cumem_device_memory_new_full (test_context (), sizes[i], flags, &error), CUMEM_ERROR_OUT_OF_MEMORY);
      }
  test_fails (cumem_managed_memory_new (test_context (), (gsize) 1 << 50, &error), CUMEM_ERROR_OUT_OF_MEMORY);
}

static void
refuse_read_bytes (void)
{
  gsize size = get_ram () + GIB;
  gpointer zeros = map_zeros (size);
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (GAsyncResult) result = NULL;

  test_ok (memory = CUMEM_MEMORY (cumem_host_memory_new_for_address (test_context (), (guintptr) zeros, size,
                                                                     CUMEM_ACCESS_READ, NULL, &error)));
  test_fails (cumem_memory_read_bytes (memory, 0, size, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  cumem_memory_read_bytes_async (memory, 0, size, NULL, test_store_result, &result);
  test_fails (cumem_memory_read_bytes_finish (memory, test_await (&result), &error), CUMEM_ERROR_OUT_OF_MEMORY);
  cumem_memory_close (memory);
  munmap (zeros, size);
}

static void
refuse_registration (void)
{
  gsize size = get_ram () + GIB;
  gpointer zeros = map_zeros (size);

  test_fails (cumem_registered_memory_new (test_context (), zeros, size, CUMEM_ACCESS_READ, NULL, NULL, &error),
              CUMEM_ERROR_OUT_OF_MEMORY);
  munmap (zeros, size);
}

static void
refuse_ranges (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, KIB);
  gsize size = (MAX_RANGES + 1) * sizeof (CumemRange);
  CumemRange *ranges = map_zeros (size);

  test_fails_saying (cumem_memory_copy_ranges (memory, memory, ranges, MAX_RANGES + 1, NULL, &error),
                     CUMEM_ERROR_INVALID_ARGUMENT, "*67108864*");
  munmap (ranges, size);
}

static void
refuse_pattern (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, KIB);
  gpointer zeros = map_zeros (4 * GIB);
  g_autoptr (GBytes) pattern = g_bytes_new_static (zeros, 4 * GIB);

  test_fails (cumem_memory_set (memory, pattern, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH);
  munmap (zeros, 4 * GIB);
}

static void
refuse_rank (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, KIB);
  const gint64 shape[CUMEM_TENSOR_MAX_RANK + 1] = { 0 };

  test_fails (cumem_tensor_new (memory, CUMEM_DTYPE_UINT8, shape, G_N_ELEMENTS (shape), &error),
              CUMEM_ERROR_INVALID_ARGUMENT);
}

static void
refuse_description (void)
{
  g_autofree char *padding = g_strnfill (MIB, 'x');
  g_autoptr (GVariant) description = g_variant_ref_sink (g_variant_new_parsed ("{'padding': <%s>}", padding));

  test_fails_saying (cumem_context_import_fd (test_context (), STDIN_FILENO, description, &error),
                     CUMEM_ERROR_INVALID_ARGUMENT, "*4096*");
}

static void
test_refusal (gconstpointer refuse)
{
  gsize peak = get_peak_resident_size ();

  g_test_timer_start ();
  ((GCallback) refuse) ();
  g_assert_cmpfloat (g_test_timer_elapsed (), <, 5);
  g_assert_cmpuint (get_peak_resident_size (), <, peak + 64 * MIB);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  /* These checks are Cumem's own, and the real driver would count against the cap. */
  test_use_emulator ("memory=1G");
  g_assert_no_errno (setrlimit (RLIMIT_CPU, &(struct rlimit){ CPU_SECONDS, CPU_SECONDS }));
  if (!test_is_sanitized ())
    g_assert_no_errno (setrlimit (RLIMIT_DATA, &(struct rlimit){ MEMORY_CAP, MEMORY_CAP }));

  g_test_add_data_func ("/limits/allocations", refuse_allocations, test_refusal);
  g_test_add_data_func ("/limits/read-bytes", refuse_read_bytes, test_refusal);
  g_test_add_data_func ("/limits/registration", refuse_registration, test_refusal);
  g_test_add_data_func ("/limits/ranges", refuse_ranges, test_refusal);
  g_test_add_data_func ("/limits/pattern", refuse_pattern, test_refusal);
  g_test_add_data_func ("/limits/rank", refuse_rank, test_refusal);
  g_test_add_data_func ("/limits/description", refuse_description, test_refusal);

  return g_test_run ();
}
