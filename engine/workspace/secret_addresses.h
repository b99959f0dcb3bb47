/* Credentials in the addresses of a settings file. */
#pragma once

#include <stdbool.h>

/* Writes "withheld" over each piece of an address's path that looks like a token. The text never
 * grows. False when there is none. */
bool secret_cut_path_tokens(char *text);

/* The same, and takes out each user and password. False when nothing that went was a secret. */
bool secret_cut_from_addresses(char *text);
