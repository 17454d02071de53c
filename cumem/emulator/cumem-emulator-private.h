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
  EMU_IN_CONTEXT = 1 << 0, /* needs a current context, which becomes the call's device */
  EMU_UNSAFE = 1 << 1,     /* a stream capture may forbid it */
  EMU_RELEASES = 1 << 2,   /* goes on after a fault, and returns it at the end */
} EmuCallFlags;

/* Holds the lock, the device and the stream until the entry point returns. */
typedef struct
{
  gboolean locked;
  guint flags;
  CUresult fault;
  EmuDevice *device;
  EmuStream *stream;
} EmuCall;

/* These two may wait. */
CUresult emu_call_begin (EmuCall *call, guint flags);
CUresult emu_call_use_device (EmuCall *call, EmuDevice *device);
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
  EmuDevice *context; /* whose reset destroys it, or NULL */
  GList link;
};

gpointer emu_object_add (EmuObject *object, const EmuClass *class, EmuDevice *context);
gpointer emu_object_find (gconstpointer handle, const EmuClass *class);
void emu_object_remove (EmuObject *object);
/* Removes it first. */
void emu_object_destroy (EmuObject *object);
/* All that an entry point which destroys a handle has to do. */
CUresult emu_object_release (EmuCall *call, gconstpointer handle, const EmuClass *class);
gsize emu_object_count (void);

/* cumem-emulator-device.c */

/* A device and its primary context, which is the only one. A GRcBox. */
struct EmuDevice
{
  EmuObject object; /* the CUcontext */
  CUdevice id;
  CUuuid uuid;
  CumemEmulatorFeatures features;
  guint64 total;
  guint64 used;
  gboolean removed;

  guint retains;
  gboolean resetting;
  GQueue objects;
  GHashTable *peers; /* the ids of the devices whose plain allocations it reaches */
  gpointer legacy_stream;

  CUresult error; /* the error that made the context unusable */
  gboolean error_injected;
  gint64 callback_deadline; /* until then, reporting the error waits for the user's functions */
  guint n_queued;
  guint n_running; /* operations, not counting the user's functions */
};

void emu_devices_configure (void);
GList *emu_devices_list (void);
CUresult emu_device_add (guint64 memory_size, CUdevice *id);
EmuDevice *emu_device_find (CUdevice id);
EmuDevice *emu_device_find_by_uuid (const CUuuid *uuid);
EmuDevice *emu_device_find_by_context (CUcontext context);
EmuDevice *emu_device_find_by_location (const CUmemLocation *location);
void emu_device_unref (EmuDevice *device);
/* Destroys it if it has been removed and has no context in use. */
void emu_device_destroy_if_unused (EmuDevice *device);
CUresult emu_device_charge (EmuDevice *device, guint64 size);
gboolean emu_device_can_reach (const EmuDevice *device, const EmuDevice *owner);
gboolean emu_device_get_attribute (const EmuDevice *device, CUdevice_attribute attribute, int *value);

/* cumem-emulator-context.c */

/* NULL unless it is a retained context. */
EmuDevice *emu_context_find (CUcontext context);
EmuDevice *emu_context_current (void);

/* cumem-emulator-fault.c */

void emu_faults_configure (void);
/* Counts a call, and returns the fault that it must report. May wait. */
CUresult emu_faults_count_call (void);
guint64 emu_faults_get_calls (void);
gboolean emu_faults_were_injected (void);
void emu_context_lose (EmuDevice *device, CUresult error);
/* Waits until nothing of a lost context touches memory. */
void emu_context_wait_until_stopped (EmuDevice *device);
