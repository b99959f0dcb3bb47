#include "engine/policy/verdict.h"

const char *const DECISION_NAMES[] = {"allow", "ask", "escalate", "deny", NULL};
const char *const SCOPE_NAMES[] = {"", "once", "session", "permanent", NULL};
const char *const ANSWERER_NAMES[] = {"", "policy", "rule", "grant", "console", "cli", "tty", NULL};
