/* The user's own kernels. On the emulator a C function stands in for each. */
#include "config.h"

#include <elf.h>
#include <string.h>

#include "cumem/emulator/cumem-emulator-kernels.h"
#include "tests/support/foreign.h"

#define TRIPLE(x, y, z) ((const guint[]){ x, y, z })
#define ONE TRIPLE (1, 1, 1)
#define N_MARKED 20

static const char ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                          /* to[i] = from[i] + addend, one byte for each thread */
                          ".visible .entry add (.param .u64 to, .param .u64 from, .param .u32 addend) {\n"
                          "  .reg .b32 %r<3>; .reg .b64 %a<3>;\n"
                          "  mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;\n"
                          "  mad.lo.u32 %r0, %r0, %r1, %r2; cvt.u64.u32 %a0, %r0;\n"
                          "  ld.param.u64 %a1, [from]; add.u64 %a1, %a1, %a0; ld.u8 %r1, [%a1];\n"
                          "  ld.param.u32 %r2, [addend]; add.u32 %r1, %r1, %r2;\n"
                          "  ld.param.u64 %a2, [to]; add.u64 %a2, %a2, %a0; st.u8 [%a2], %r1;\n"
                          "}\n"
                          /* stores its values back to back */
                          ".visible .entry store (.param .u64 to, .param .s64 a, .param .u64 b, .param .f64 c,\n"
                          "    .param .s32 d, .param .u32 e, .param .f32 f, .param .b16 g) {\n"
                          "  .reg .b16 %h; .reg .b32 %r; .reg .b64 %a, %v;\n"
                          "  ld.param.u64 %a, [to];\n"
                          "  ld.param.b64 %v, [a]; st.b64 [%a], %v; ld.param.b64 %v, [b]; st.b64 [%a+8], %v;\n"
                          "  ld.param.b64 %v, [c]; st.b64 [%a+16], %v; ld.param.b32 %r, [d]; st.b32 [%a+24], %r;\n"
                          "  ld.param.b32 %r, [e]; st.b32 [%a+28], %r; ld.param.b32 %r, [f]; st.b32 [%a+32], %r;\n"
                          "  ld.param.b16 %h, [g]; st.b16 [%a+36], %h;\n"
                          "}\n"
                          /* stores the lengths of its grid and block along y and z */
                          ".visible .entry lengths (.param .u64 to) {\n"
                          "  .reg .b32 %r; .reg .b64 %a;\n"
                          "  ld.param.u64 %a, [to];\n"
                          "  mov.u32 %r, %nctaid.y; st.u8 [%a], %r; mov.u32 %r, %nctaid.z; st.u8 [%a+1], %r;\n"
                          "  mov.u32 %r, %ntid.y; st.u8 [%a+2], %r; mov.u32 %r, %ntid.z; st.u8 [%a+3], %r;\n"
                          "}\n";

typedef struct
{
  gint64 a;
  guint64 b;
  double c;
  gint32 d;
  guint32 e;
  float f;
  guint16 g;
} Values;

#define VALUES_SIZE (offsetof (Values, g) + sizeof (guint16))

static gboolean
run_add (gconstpointer parameters, guint grid_x, guint block_x)
{
  const struct
  {
    guint64 to, from;
    guint32 addend;
  } *add = parameters;
  gsize size = (gsize) grid_x * block_x;
  guint8 *to = cumem_emulator_resolve (add->to, size);
  const guint8 *from = cumem_emulator_resolve (add->from, size);

  for (gsize i = 0; to != NULL && from != NULL && i < size; i++)
    to[i] = (guint8) (from[i] + add->addend);
  return to != NULL && from != NULL;
}

static gboolean
run_store (gconstpointer parameters, guint grid_x, guint block_x)
{
  const guint64 *words = parameters;

  memcpy (cumem_emulator_resolve (words[0], VALUES_SIZE), &words[1], VALUES_SIZE);
  return TRUE;
}

static const CumemEmulatedKernel add_stand_in = { "add", { 8, 8, 4 }, run_add };
static const CumemEmulatedKernel store_stand_in = { "store", { 8, 8, 8, 8, 4, 4, 4, 2 }, run_store };

/* The bytes end before the text's NUL, as those of a file do. */
static CumemKernel *
try_load (gconstpointer image, gsize size, const char *name, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new (image, size);

  return cumem_kernel_new (test_context (), bytes, name, error);
}

static CumemKernel *
load (const CumemEmulatedKernel *stand_in)
{
  CumemKernel *kernel = NULL;

  cumem_emulator_set_stand_in (stand_in);
  test_ok (kernel = try_load (ptx, strlen (ptx), stand_in->name, &error));
  return kernel;
}

static gboolean
launch_add (CumemKernel *kernel, CumemMemory *to, CumemMemory *from, guint addend, CumemStream *stream, GError **error)
{
  g_autoptr (CumemArguments) arguments = cumem_arguments_new ();

  cumem_arguments_add_memory (arguments, to, CUMEM_ACCESS_WRITE);
  cumem_arguments_add_memory (arguments, from, CUMEM_ACCESS_READ);
  cumem_arguments_add_uint32 (arguments, addend);
  return cumem_kernel_launch (kernel, TRIPLE ((guint) cumem_memory_get_size (to) / 256, 1, 1), TRIPLE (256, 1, 1), 0,
                              arguments, stream, error);
}

static void
test_kinds (CumemMemoryKind kind)
{
  g_autoptr (CumemKernel) kernel = load (&add_stand_in);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, 8 * KIB, 1);
  g_autoptr (CumemMemory) front = test_view (memory, 0, 4 * KIB);
  g_autoptr (CumemMemory) back = test_view (memory, 4 * KIB, 4 * KIB);

  if (kind == CUMEM_MEMORY_KIND_HOST)
    test_fails_saying (launch_add (kernel, back, front, 2, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT, "*argument 0*");
  else
    test_ok (launch_add (kernel, back, front, 2, NULL, &error));
  test_assert_filled (front, 1);
  test_assert_filled (back, kind == CUMEM_MEMORY_KIND_HOST ? 1 : 3);
}

static void
test_values (void)
{
  const Values values = { G_MININT64 + 1, G_MAXUINT64 - 2, -0.1, -4, G_MAXUINT32 - 5, 6.5f, 0x0708 };
  g_autoptr (CumemKernel) kernel = load (&store_stand_in);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, VALUES_SIZE);
  g_autoptr (CumemArguments) arguments = cumem_arguments_new ();
  g_autoptr (GBytes) last = g_bytes_new (&values.g, sizeof values.g);

  cumem_arguments_add_memory (arguments, memory, CUMEM_ACCESS_WRITE);
  cumem_arguments_add_int64 (arguments, values.a);
  cumem_arguments_add_uint64 (arguments, values.b);
  cumem_arguments_add_double (arguments, values.c);
  cumem_arguments_add_int32 (arguments, values.d);
  cumem_arguments_add_uint32 (arguments, values.e);
  cumem_arguments_add_float (arguments, values.f);
  cumem_arguments_add_bytes (arguments, last);
  /* More shared memory than a kernel gets without asking. */
  test_ok (cumem_kernel_launch (kernel, ONE, ONE, 60 * KIB, arguments, NULL, &error));
  test_assert_data (memory, &values, VALUES_SIZE);

  g_assert_cmpstr (cumem_kernel_get_name (kernel), ==, "store");
  g_assert_true (cumem_kernel_get_context (kernel) == test_context ());
}

static void
test_three_axes (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 4);
  g_autoptr (CumemArguments) arguments = cumem_arguments_new ();
  g_autoptr (CumemKernel) kernel = NULL;

  if (test_is_emulated ())
    {
      test_fails (try_load (ptx, strlen (ptx), "lengths", &error), CUMEM_ERROR_NOT_SUPPORTED);
      return;
    }

  test_ok (kernel = try_load (ptx, strlen (ptx), "lengths", &error));
  cumem_arguments_add_memory (arguments, memory, CUMEM_ACCESS_WRITE);
  test_ok (cumem_kernel_launch (kernel, TRIPLE (1, 2, 3), TRIPLE (1, 4, 5), 0, arguments, NULL, &error));
  test_assert_data (memory, "\2\3\4\5", 4);
}

static void
test_call_order (void)
{
  g_autoptr (CumemKernel) kernel = load (&add_stand_in);
  g_autoptr (CumemStream) slow = test_stream_new ();
  g_autoptr (CumemStream) fast = test_stream_new ();
  g_autoptr (CumemMemory) from = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, MIB, 0);
  g_autoptr (CumemMemory) to = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, MIB, 0);

  /* After an earlier write of its source. */
  test_stall (slow, 30);
  test_ok (cumem_memory_set_uint8 (from, 10, slow, &error));
  test_ok (launch_add (kernel, to, from, 1, fast, &error));
  test_assert_filled (to, 11);

  /* Before a later write of its source. */
  test_stall (slow, 30);
  test_ok (launch_add (kernel, to, from, 2, slow, &error));
  test_ok (cumem_memory_set_uint8 (from, 20, fast, &error));
  test_assert_filled (to, 12);
}

static void
test_dropped_while_queued (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) to = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, MIB, 0);
  CumemMemory *from = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, MIB, 5);
  CumemKernel *kernel = load (&add_stand_in);

  test_stall (stream, 50);
  test_ok (launch_add (kernel, to, from, 1, stream, &error));
  g_object_unref (kernel);
  g_object_unref (from);
  g_object_unref (test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, MIB, 99));
  test_assert_filled (to, 6);
}

static gboolean
run_mark (gconstpointer parameters, guint grid_x, guint block_x)
{
  for (guint i = 0; i < N_MARKED; i++)
    *(guint8 *) cumem_emulator_resolve (((const guint64 *) parameters)[i], 1) = (guint8) i;
  return TRUE;
}

/* The kernel stores i through its pointer number i. */
static void
test_many_memories (void)
{
  static CumemEmulatedKernel stand_in = { "mark", .run = run_mark };
  g_autoptr (GString) text = g_string_new (".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry mark (");
  g_autoptr (GPtrArray) memories = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (CumemArguments) arguments = cumem_arguments_new ();
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemKernel) kernel = NULL;

  for (guint i = 0; i < N_MARKED; i++)
    {
      stand_in.parameter_sizes[i] = sizeof (guint64);
      g_string_append_printf (text, ".param .u64 p%u%s", i, i + 1 < N_MARKED ? ", " : ") { .reg .b64 %a;\n");
      g_ptr_array_add (memories, test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 1, 99));
      cumem_arguments_add_memory (arguments, memories->pdata[i], CUMEM_ACCESS_WRITE);
    }
  for (guint i = 0; i < N_MARKED; i++)
    g_string_append_printf (text, "ld.param.u64 %%a, [p%u]; st.u8 [%%a], %u;\n", i, i);
  g_string_append (text, "}\n");

  cumem_emulator_set_stand_in (&stand_in);
  test_ok (kernel = try_load (text->str, text->len, "mark", &error));
  test_stall (stream, 30);
  test_ok (cumem_kernel_launch (kernel, ONE, ONE, 0, arguments, stream, &error));
  for (guint i = N_MARKED; i-- > 0;)
    test_assert_filled (memories->pdata[i], i);
}

static void
test_bad_modules (void)
{
  const Elf64_Ehdr cut = { .e_ident = ELFMAG, .e_shoff = 4096, .e_shnum = 3, .e_shentsize = sizeof (Elf64_Shdr) };
  const guint32 cut_fat_binary[] = { 0xBA55ED50, 0x00100001, 4096, 0 };
  static const char no_target[] = ".version 6.0\n.entry add () { nonsense; }\n";
  g_autoptr (CumemKernel) unmade = g_object_new (CUMEM_TYPE_KERNEL, NULL);

  test_fails_saying (try_load ("", 0, "add", &error), CUMEM_ERROR_INVALID_ARGUMENT, "*empty or cut short*");
  test_fails_saying (try_load (&cut, sizeof cut, "add", &error), CUMEM_ERROR_INVALID_ARGUMENT, "*cut short*");
  test_fails_saying (try_load (&cut, 10, "add", &error), CUMEM_ERROR_INVALID_ARGUMENT, "*cut short*");
  test_fails_saying (try_load (cut_fat_binary, sizeof cut_fat_binary, "add", &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*cut short*");
  test_fails_saying (try_load (no_target, strlen (no_target), "add", &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*not valid PTX*\n*.target*");
  test_fails_saying (try_load (ptx, strlen (ptx), "ad", &error), CUMEM_ERROR_INVALID_ARGUMENT, "*no kernel ?ad?*");
  test_fails (cumem_kernel_launch (unmade, ONE, ONE, 0, NULL, NULL, &error), CUMEM_ERROR_CLOSED);
}

static void
test_bad_launches (void)
{
  const struct
  {
    guint grid[3], block[3], shared_bytes;
  } shapes[] = {
    { { 0, 1, 1 }, { 1, 1, 1 } },   { { 1, 1, 0 }, { 1, 1, 1 } },           { { 1, 65536, 1 }, { 1, 1, 1 } },
    { { 1, 1, 1 }, { 1, 0, 1 } },   { { 1, 1, 1 }, { 1025, 1, 1 } },        { { 1, 1, 1 }, { 32, 32, 2 } },
    { { ~0u, 1, 1 }, { 1, 1, 1 } }, { { 1, 1, 1 }, { 1, 1, 1 }, 16 * MIB }, { { 1, 1, 1 }, { 1, 1, 1 }, ~0u },
  };
  g_autoptr (CumemKernel) kernel = load (&add_stand_in);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, KIB, 1);
  g_autoptr (CumemArguments) arguments = cumem_arguments_new ();

  cumem_arguments_add_memory (arguments, memory, CUMEM_ACCESS_WRITE);
  cumem_arguments_add_memory (arguments, memory, CUMEM_ACCESS_READ);
  cumem_arguments_add_uint32 (arguments, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    test_fails_saying (
        cumem_kernel_launch (kernel, shapes[i].grid, shapes[i].block, shapes[i].shared_bytes, arguments, NULL, &error),
        CUMEM_ERROR_INVALID_ARGUMENT, "*blocks of*");
  test_assert_filled (memory, 1);

  test_ok (launch_add (kernel, memory, memory, 1, NULL, &error));
  test_assert_filled (memory, 2);
  cumem_memory_close (memory);
  test_fails (cumem_kernel_launch (kernel, ONE, ONE, 0, arguments, NULL, &error), CUMEM_ERROR_CLOSED);
}

static void
test_unfitting_arguments (void)
{
  g_autoptr (CumemKernel) kernel = load (&add_stand_in);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, KIB, 1);
  g_autoptr (CumemArguments) arguments = cumem_arguments_new ();

  if (test_get_driver ()->FuncGetParamInfo == NULL)
    {
      g_test_skip ("The driver does not tell a kernel's parameters");
      return;
    }

  test_fails_saying (cumem_kernel_launch (kernel, ONE, ONE, 0, NULL, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*is 3,*arguments 0");
  cumem_arguments_add_memory (arguments, memory, CUMEM_ACCESS_WRITE);
  cumem_arguments_add_memory (arguments, memory, CUMEM_ACCESS_READ);
  cumem_arguments_add_double (arguments, 1);
  test_fails_saying (cumem_kernel_launch (kernel, ONE, ONE, 0, arguments, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*argument 2 has 8 bytes*has 4");
  cumem_arguments_add_float (arguments, 1);
  test_fails_saying (cumem_kernel_launch (kernel, ONE, ONE, 0, arguments, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*is 3,*arguments 4");
  test_assert_filled (memory, 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_for_kinds ("/kernel/kinds", test_kinds);
  g_test_add_func ("/kernel/values", test_values);
  g_test_add_func ("/kernel/three-axes", test_three_axes);
  g_test_add_func ("/kernel/call-order", test_call_order);
  g_test_add_func ("/kernel/dropped-while-queued", test_dropped_while_queued);
  g_test_add_func ("/kernel/many-memories", test_many_memories);
  g_test_add_func ("/kernel/bad-modules", test_bad_modules);
  g_test_add_func ("/kernel/bad-launches", test_bad_launches);
  g_test_add_func ("/kernel/unfitting-arguments", test_unfitting_arguments);
  return g_test_run ();
}
