/* The binary layout of DLPack 1.1's structures, and the numbers in them that Cumem knows. */
#pragma once

#include <glib.h>

#define CUMEM_DL_MAJOR 1
#define CUMEM_DL_MINOR 1

enum
{
  CUMEM_DL_DEVICE_CPU = 1,
  CUMEM_DL_DEVICE_CUDA = 2,
  CUMEM_DL_DEVICE_CUDA_HOST = 3,
  CUMEM_DL_DEVICE_CUDA_MANAGED = 13,
};

enum
{
  CUMEM_DL_CODE_INT = 0,
  CUMEM_DL_CODE_UINT = 1,
  CUMEM_DL_CODE_FLOAT = 2,
  CUMEM_DL_CODE_BFLOAT = 4,
  CUMEM_DL_CODE_COMPLEX = 5,
  CUMEM_DL_CODE_BOOL = 6,
  CUMEM_DL_CODE_FLOAT8_E4M3FN = 10,
  CUMEM_DL_CODE_FLOAT8_E4M3FNUZ = 11,
  CUMEM_DL_CODE_FLOAT8_E5M2 = 12,
  CUMEM_DL_CODE_FLOAT8_E5M2FNUZ = 13,
  CUMEM_DL_CODE_FLOAT8_E8M0FNU = 14,
  CUMEM_DL_CODE_FLOAT4_E2M1FN = 17,
};

enum
{
  CUMEM_DL_FLAG_READ_ONLY = 1 << 0,
  CUMEM_DL_FLAG_COPIED = 1 << 1,
};

typedef struct
{
  guint64 data; /* a pointer */
  gint32 device_type;
  gint32 device_id;
  gint32 rank;
  guint8 code;
  guint8 bits;
  guint16 lanes;
  gint64 *shape;
  gint64 *strides; /* in elements; before DLPack 1.2, NULL meant C order */
  guint64 byte_offset;
} CumemDlTensor;

typedef struct CumemDlLegacy CumemDlLegacy;

struct CumemDlLegacy
{
  CumemDlTensor tensor;
  gpointer manager;
  void (*deleter) (CumemDlLegacy *self); /* nullable */
};

typedef struct CumemDlVersioned CumemDlVersioned;

/* Under another major version only the fields up to the deleter are known. */
struct CumemDlVersioned
{
  guint32 major;
  guint32 minor;
  gpointer manager;
  void (*deleter) (CumemDlVersioned *self); /* nullable */
  guint64 flags;
  CumemDlTensor tensor;
};

G_STATIC_ASSERT (sizeof (CumemDlTensor) == 48 && sizeof (CumemDlLegacy) == 64 && sizeof (CumemDlVersioned) == 80);
