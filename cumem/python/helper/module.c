#include "config.h"

#include "cumem/python/helper/helper.h"

static PyModuleDef definition = {
  PyModuleDef_HEAD_INIT,
  .m_name = "_helper",
  .m_doc = "The C part of Cumem's override.",
  .m_size = -1,
};

PyMODINIT_FUNC PyInit__helper (void); /* NOLINT(bugprone-reserved-identifier): Python fixes the name */

PyMODINIT_FUNC
PyInit__helper (void)
{
  PyMethodDef *tables[] = { helper_memory_functions, helper_sequence_functions, helper_callback_functions,
                            helper_tensor_functions, helper_dlpack_functions,   helper_main_context_functions };
  g_autoptr (PyObject) module = helper_import_pygobject () ? PyModule_Create (&definition) : NULL;

  for (gsize i = 0; module != NULL && i < G_N_ELEMENTS (tables); i++)
    if (PyModule_AddFunctions (module, tables[i]) < 0)
      return NULL;

  if (module == NULL || !helper_set_up_buffers (module) || !helper_set_up_calls (module) ||
      !helper_set_up_owners (module))
    return NULL;
  return g_steal_pointer (&module);
}
