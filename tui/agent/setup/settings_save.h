/* Changing an agent's settings on disk, so that removing the hook gives the old file back. */
#pragma once

#include "tui/agent/setup/settings.h"

/* Each sets `written` to what the file now holds (NULL: it is gone). On failure, and when there is
 * nothing to change, the file is as it was. */
bool settings_install(const Host *host, const Settings *settings, const char *program,
                      const char **written, Error *error) MUST_CHECK;
bool settings_uninstall(const Host *host, const Settings *settings, const char *self,
                        const char **written, Error *error) MUST_CHECK;
