#pragma once

#include "cumem/core/cumem-hardware.h"
#include "cumem/cumem-device.h"

CumemDevice *cumem_device_new (const CumemHardware *hardware, guint ordinal);
