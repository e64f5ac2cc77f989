/* One run as a self-contained HTML page. */
#pragma once

#include "report/view.h"

EBB_CHECKED EbbStatus report_render(const Reading *reading, const LoggedRun *run,
                                    const char **html);
