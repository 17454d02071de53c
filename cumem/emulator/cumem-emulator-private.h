/* What the emulator's files share. One lock guards all of its state, and every function here needs it unless
 * it says otherwise. A function that "waits" releases the lock meanwhile. */
#pragma once

#include "cumem/emulator/cumem-emulator-settings.h"
#include "cumem/emulator/cumem-emulator.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declarator. */
#define EMU_DECLARE_ENTRY(name, version, parameters) CUresult emu_##name parameters;
CUMEM_ALL_ENTRIES (EMU_DECLARE_ENTRY)
#undef EMU_DECLARE_ENTRY

#define EMU_TRY(expression)                                                                                            \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    CUresult tried = (expression);                                                                                     \
    if (tried != CUDA_SUCCESS)                                                                                         \
      return tried;                                                                                                    \
  }                                                                                                                    \
  G_STMT_END

#define EMU_NEVER G_MAXINT64
#define EMU_MAX_PITCH G_MAXINT32

typedef struct EmuContext EmuContext;
typedef struct EmuDevice EmuDevice;
typedef struct EmuStream EmuStream;

static inline gpointer
emu_pointer (guint64 address)
{
  return (gpointer) (guintptr) address; /* NOLINT(performance-no-int-to-ptr): the driver's addresses are integers. */
}

static inline guint64
emu_round_up (guint64 size, guint64 unit)
{
  return (size + unit - 1) / unit * unit;
}

/* cumem-emulator-state.c */

const CumemEmulatorSettings *emu_settings (void);
gboolean emu_settings_read (const char *text, GError **error);
guint64 emu_ram_size (void);
gsize emu_page_size (void);

typedef enum
{
  EMU_SIGNAL_PROGRESS, /* an operation has ended, or something else that a caller may wait for */
  EMU_SIGNAL_WORK,     /* a worker has something to do */
} EmuSignal;

void emu_lock (void);
void emu_unlock (void);
/* Waits, at most until that monotonic time. May return early. */
void emu_wait (EmuSignal signal, gint64 deadline);
void emu_notify (EmuSignal signal);

typedef struct
{
  GPtrArray *contexts;                           /* the stack of CUcontext */
  GPtrArray *streams;                            /* the handles of its per-thread streams */
  void (*destroy_stream) (gconstpointer handle); /* for each of them, when the thread ends */
  CUstreamCaptureMode capture_mode;
  gboolean in_callback;
} EmuThread;

/* The calling thread's own state. Needs no lock. */
EmuThread *emu_thread (void);

/* cumem-emulator-call.c: what every entry point checks first. */

typedef enum
{
  EMU_PLAIN = 0,
  EMU_IN_CONTEXT = 1 << 0, /* needs a current context, which becomes the call's context */
  EMU_UNSAFE = 1 << 1,     /* a stream capture may forbid it */
  EMU_RELEASES = 1 << 2,   /* goes on after a fault, and returns it at the end */
  EMU_STALLS = 1 << 3,     /* begins with emu_call_stall() */
} EmuCallFlags;

/* Holds the lock, the context and the stream until the entry point returns. */
typedef struct
{
  gboolean locked;
  guint flags;
  CUresult fault;
  EmuContext *context;
  EmuStream *stream;
} EmuCall;

/* These two may wait. */
CUresult emu_call_begin (EmuCall *call, guint flags);
CUresult emu_call_use_context (EmuCall *call, EmuContext *context);
/* With the setting `stalls`, waits for all work on the context's device, and holds every other call up meanwhile. */
void emu_call_stall (EmuCall *call);
void emu_call_end (EmuCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmuCall, emu_call_end)

#define EMU_ENTER(flags)                                                                                               \
  g_auto (EmuCall) call = { 0 };                                                                                       \
  EMU_TRY (emu_call_begin (&call, (flags)))

/* cumem-emulator-object.c: handles are never reused, so the lookup of a stale one just fails. */

typedef struct EmuObject EmuObject;

typedef struct
{
  gboolean counted; /* in the statistics */
  /* Frees an object that has been removed. May wait. */
  void (*destroy) (EmuObject *object);
} EmuClass;

struct EmuObject
{
  const EmuClass *class;
  gpointer handle;
  EmuContext *context; /* which owns it and destroys it at its own end, or NULL */
  GList link;
};

gpointer emu_object_add (EmuObject *object, const EmuClass *class, EmuContext *context);
gpointer emu_object_find (gconstpointer handle, const EmuClass *class);
void emu_object_remove (EmuObject *object);
/* Removes it first. */
void emu_object_destroy (EmuObject *object);
/* All that an entry point which destroys a handle has to do. */
CUresult emu_object_release (EmuCall *call, gconstpointer handle, const EmuClass *class);
gsize emu_object_count (void);

/* cumem-emulator-device.c */

/* A GRcBox. */
struct EmuDevice
{
  CUdevice id;
  CUuuid uuid;
  CumemEmulatorFeatures features;
  guint64 total;
  guint64 used;
  gboolean removed;
  EmuContext *primary; /* or NULL until it is first retained */
  guint n_active_contexts;
};

void emu_devices_configure (void);
CUresult emu_device_add (guint64 memory_size, CUdevice *id);
EmuDevice *emu_device_find (CUdevice id);
EmuDevice *emu_device_find_by_uuid (const CUuuid *uuid);
EmuDevice *emu_device_find_by_location (const CUmemLocation *location);
void emu_device_unref (EmuDevice *device);
/* Destroys it if it has been removed and has no context in use. */
void emu_device_destroy_if_unused (EmuDevice *device);
CUresult emu_device_charge (EmuDevice *device, guint64 size);
gboolean emu_device_can_reach (const EmuDevice *device, const EmuDevice *owner);
gboolean emu_device_get_attribute (const EmuDevice *device, CUdevice_attribute attribute, int *value);

/* cumem-emulator-context.c */

/* A GRcBox. A primary context keeps its handle while nobody retains it; any other has one retain until its end. */
struct EmuContext
{
  EmuObject object;
  EmuDevice *device;
  guint retains;
  gboolean resetting;
  GQueue objects;
  GHashTable *peers; /* the handles of the contexts on other devices whose plain allocations it reaches */
  gpointer legacy_stream;
  guint n_streams, most_streams; /* that were created, and are or were alive at once */

  CUresult error; /* the error that made the context unusable */
  gboolean error_injected;
  gint64 callback_deadline; /* until then, reporting the error waits for the user's functions */
  guint n_queued;
  guint n_running; /* operations, not counting the user's functions */
};

GList *emu_contexts_list (void);
/* NULL unless it is a retained context. */
EmuContext *emu_context_find (CUcontext handle);
EmuContext *emu_context_current (void);
void emu_context_unref (EmuContext *context);

/* cumem-emulator-fault.c */

void emu_faults_configure (void);
/* Counts a call, and returns the fault that it must report. May wait. */
CUresult emu_faults_count_call (void);
guint64 emu_faults_get_calls (void);
gboolean emu_faults_were_injected (void);
void emu_context_lose (EmuContext *context, CUresult error);
/* Waits until nothing of a lost context touches memory. */
void emu_context_wait_until_stopped (EmuContext *context);
