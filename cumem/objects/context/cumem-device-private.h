#pragma once

#include "cumem/cumem-device.h"
#include "cumem/driver/cumem-device-info.h"

CumemDevice *cumem_device_new (const CumemDeviceInfo *device_info, guint ordinal);
