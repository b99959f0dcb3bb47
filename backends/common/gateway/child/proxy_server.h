/* The filtering proxy's side of HTTP. See gateway/proxy.h. */
#pragma once

#include "backends/common/gateway/child/link.h"

/* Takes `listener`. `credentials` are base64, as a client sends them. */
void proxy_serve(Poller *poller, Links *links, int listener, const char *credentials);
