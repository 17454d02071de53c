#pragma once

#include "cumem/cumem-arguments.h"

/* A memory, or else a value. */
typedef struct
{
  CumemMemory *memory;
  CumemAccess access;
  GBytes *value;
} CumemArgument;

struct _CumemArguments
{
  GObject parent_instance;
  GArray *list; /* of CumemArgument */
};
