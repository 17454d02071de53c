#pragma once

#include "cumem/cumem-device.h"
#include "cumem/driver/cumem-hardware.h"

CumemDevice *cumem_device_new (const CumemHardware *hardware, guint ordinal);
