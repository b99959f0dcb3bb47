/* The program that the gateway's children are started from, when the library runs a command. */
#include "backends/common/gateway/child/main.h"

int main(int argc, char **argv)
{
    (void)argc; /* without arguments, argv[0] is NULL */
    gateway_child_main(argv[0]);
    return 1;
}
