#pragma once

#define CUMEM_GST_INSIDE

#include <cumem/gst/cumem-gst-allocator.h>
#include <cumem/gst/cumem-gst-buffer-pool.h>
#include <cumem/gst/cumem-gst-buffer.h>
#include <cumem/gst/cumem-gst-frame.h>

#undef CUMEM_GST_INSIDE
