#include "config.h"

#include "cumem/core/order/cumem-hulls.h"

struct _CumemHulls
{
  GArray *uses;
  GPtrArray *inner_blocks;

  /* For reads, and for writes. */
  struct
  {
    GHashTable *indices; /* by root */
    CumemBlock *last_block;
    guint last_index;
  } sides[2];
};

CumemHulls *
cumem_hulls_new (const CumemUse *uses, guint n_uses)
{
  CumemHulls *self = g_new0 (CumemHulls, 1);

  self->uses = g_array_new (FALSE, FALSE, sizeof (CumemUse));
  self->inner_blocks = g_ptr_array_new ();
  for (guint i = 0; i < G_N_ELEMENTS (self->sides); i++)
    self->sides[i].indices = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < n_uses; i++)
    cumem_hulls_add (self, &uses[i]);
  return self;
}

static guint
find_hull (CumemHulls *self, GHashTable *indices, CumemUse use)
{
  CumemBlock *root = use.block->root;
  gpointer index;

  if (use.block != root && !root->borrowed)
    g_ptr_array_add (self->inner_blocks, use.block);
  if (g_hash_table_lookup_extended (indices, root, NULL, &index))
    return GPOINTER_TO_UINT (index);

  use.block = root;
  g_hash_table_insert (indices, root, GUINT_TO_POINTER (self->uses->len));
  return g_array_append_val (self->uses, use)->len - 1;
}

void
cumem_hulls_add (CumemHulls *self, const CumemUse *use)
{
  guint side = use->writes ? 1 : 0;
  CumemUse *hull;

  if (self->sides[side].last_block != use->block)
    self->sides[side].last_index = find_hull (self, self->sides[side].indices, *use);
  self->sides[side].last_block = use->block;

  hull = &g_array_index (self->uses, CumemUse, self->sides[side].last_index);
  hull->start = MIN (hull->start, use->start);
  hull->end = MAX (hull->end, use->end);
  hull->ignores_maps &= use->ignores_maps;
}

void
cumem_hulls_free (CumemHulls *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->sides); i++)
    g_hash_table_unref (self->sides[i].indices);
  g_ptr_array_unref (self->inner_blocks);
  g_array_unref (self->uses);
  g_free (self);
}

const CumemUse *
cumem_hulls_get (const CumemHulls *self, guint *n_uses)
{
  *n_uses = self->uses->len;
  return &g_array_index (self->uses, CumemUse, 0);
}

const GPtrArray *
cumem_hulls_get_inner_blocks (const CumemHulls *self)
{
  return self->inner_blocks;
}
