/* Copies on the CPU. */
#pragma once

#include <glib.h>

/* memmove(), on several threads where that pays. */
void cumem_host_copy (gpointer destination, gconstpointer source, gsize size, guint max_threads);
/* The same, but the user's interrupt function may stop it. */
gboolean cumem_host_try_copy (gpointer destination, gconstpointer source, gsize size, guint max_threads,
                              GError **error);

/* memcpy() that writes past the caches, on the calling thread. */
void cumem_host_copy_streaming (gpointer destination, gconstpointer source, gsize size);

/* Moves whole cache lines out of this core's own cache into the shared one, on processors that can. */
void cumem_host_demote (gconstpointer data, gsize size);
