/* The last step of `bailiff setup`: the offer to trust the workspace. */
#pragma once

#include "engine/workspace/workspace.h"
#include "tui/cli/cli.h"

/* Fails, with the reason, for a workspace that holds the home directory. */
bool setup_check_trustable(Cli *cli, const Workspace *workspace) MUST_CHECK;

/* Trusts it with --trust or a typed yes, and never otherwise. */
bool setup_offer_trust(Cli *cli, const Workspace *workspace) MUST_CHECK;
