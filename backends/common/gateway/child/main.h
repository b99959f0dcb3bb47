/* Where the gateway's children begin. Everything in this folder runs in one of them. */
#pragma once

/* Call it first in main(), with argv[0]. It returns only if this process is not such a child. */
void gateway_child_main(const char *name);
