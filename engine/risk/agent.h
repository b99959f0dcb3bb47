/* What an agent's command may never do, on top of what nobody's may. */
#pragma once

#include "engine/risk/analysis.h"

/* Blocks each part that runs Bailiff, other than for its help, or sets one of its variables. */
void analysis_restrict_to_agent(Analysis *analysis);
