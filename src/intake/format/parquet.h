/* Parquet files, read by the engine. */
#pragma once

#include "intake/format/convert.h"

EBB_CHECKED EbbStatus parquet_convert(const Conversion *conversion, Sheet *sheet, EbbError *error);
