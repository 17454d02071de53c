/* Any number of uses, reduced to at most two for each history: the hull of its reads, and that of its writes. */
#pragma once

#include "cumem/core/order/cumem-history.h"

typedef struct _CumemHulls CumemHulls;

CumemHulls *cumem_hulls_new (const CumemUse *uses, guint n_uses);
void cumem_hulls_add (CumemHulls *self, const CumemUse *use);
void cumem_hulls_free (CumemHulls *self);

/* Each has a root for its block. */
const CumemUse *cumem_hulls_get (const CumemHulls *self, guint *n_uses);
/* The blocks of the uses that borrow bytes inside an owned root. */
const GPtrArray *cumem_hulls_get_inner_blocks (const CumemHulls *self);
