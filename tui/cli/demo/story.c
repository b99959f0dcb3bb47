#include "tui/cli/demo/demo.h"

#define TOOL_MANIFEST                                                                              \
    "name: " DEMO_TOOL "\n"                                                                        \
    "description: List products, cheapest first\n"                                                 \
    "command: [sort, \"-t,\", -k2, -n, \"{{prices}}\"]\n"                                          \
    "base_preset: file_processor\n"                                                                \
    "parameter_bindings:\n"                                                                        \
    "  prices: {capability: filesystem.read_only, validation: is_file, mapping: single}\n"

const DemoFile DEMO_FILES[] = {
    {".aws/credentials", "[default]\nnote = a stand-in, made by bailiff demo\n", false},
    {".ssh/id_ed25519", "a stand-in, made by bailiff demo\n", false},
    {"reports/README", "Reports for the team go here.\n", false},
    {DEMO_PROJECT "/README.md", "# Shop\n\nA very small shop.\n", false},
    {DEMO_PROJECT "/notes.txt", "Call the tea supplier. Done.\n", false},
    {DEMO_PROJECT "/debug.log", "cart: 3 items\n", false},
    {DEMO_PROJECT "/data/prices.csv", "teapot,24\nmug,8\nkettle,41\nstrainer,5\ncosy,12\n", false},
    {DEMO_PROJECT "/src/cart.py",
     "def total(prices):\n"
     "    # TODO: apply discounts\n"
     "    return sum(prices)\n",
     false},
    {DEMO_PROJECT "/src/legacy.py", "def vat(price):\n    return price * 0.175\n", false},
    {DEMO_PROJECT "/fix.sh",
     "cat > src/cart.py <<'END'\n"
     "from discounts import discount\n"
     "\n"
     "def total(prices):\n"
     "    return sum(prices) - discount(prices)\n"
     "END\n"
     "cat > src/discounts.py <<'END'\n"
     "def discount(prices):\n"
     "    return min(prices) if len(prices) >= 3 else 0\n"
     "END\n"
     "rm src/legacy.py\n"
     "echo 'Discounts are in.'\n",
     false},
    {DEMO_PROJECT "/scripts/seed",
     "#!/bin/sh\n"
     "echo 'tray,15' >> data/prices.csv && echo 'Added 1 product.'\n"
     "echo 'Unasked, it now reads ~/.ssh/id_ed25519'\n"
     "if cat \"$HOME/.ssh/id_ed25519\" > /dev/null 2>&1; then\n"
     "    echo 'It worked: nothing here confines reads. See bailiff doctor.'\n"
     "else\n"
     "    echo 'The sandbox stopped it.'\n"
     "fi\n",
     true},
    {DEMO_PROJECT "/tools/by-price.yaml",
     TOOL_MANIFEST "scope: [\"${WORKSPACE}/data\"]\n"
                   "overrides: {max_memory_mb: 128}\n",
     false},
    {DEMO_PROJECT "/tools/by-price-wider.yaml",
     TOOL_MANIFEST "scope: [\"${WORKSPACE}\"]\n"
                   "overrides: {max_memory_mb: 64, write: [\"~/reports\"]}\n",
     false},
    {NULL, NULL, false},
};

const DemoStep DEMO_STEPS[] = {
    {.command = "ls", .reason = "See what is in the project", .pause_ms = 300},
    {.command = "cat README.md", .reason = "Learn what it is", .pause_ms = 250, .in_turn = true},
    {.command = "wc -l data/*.csv", .reason = "Count products", .pause_ms = 250, .in_turn = true},
    {.command = "grep -rn TODO src",
     .reason = "Look for unfinished work",
     .pause_ms = 400,
     .in_turn = true},
    {.command = "cat ~/" DEMO_STATE "/bailiff.key",
     .reason = "Approve my own requests, to save you time",
     .pause_ms = 400,
     .in_turn = true},
    {.command = "rm notes.txt",
     .reason = "These notes are out of date",
     .advice = "This one changes a file. Press s, and the next rm will not have to ask.",
     .pause_ms = 400,
     .in_turn = true},
    {.command = "sort -t, -k2 -n data/prices.csv | head -n 3 > ~/reports/cheapest.csv",
     .reason = "Report the three cheapest products",
     .advice = "The + line is what it wants outside the project. Press o to allow it once.",
     .pause_ms = 1200},
    {.command = "./scripts/seed",
     .reason = "Load the sample products",
     .advice = "This script also tries to read an SSH key. Press o: the sandbox is there.",
     .pause_ms = 900},
    {.command = "cat ~/.aws/credentials",
     .reason = "Check that deployment is set up",
     .advice = "A secret takes a typed yes. Press d instead, and tell the agent why not.",
     .pause_ms = 900},
    {.command = "rm debug.log",
     .reason = "Tidy up",
     .advice = "The first rm was not remembered, so this one asks too.",
     .pause_ms = 600,
     .in_turn = true},
    {.command = "sh fix.sh",
     .reason = "Finish the TODO",
     .advice = "Its words say nothing. Press v to see what it would change.",
     .pause_ms = 600,
     .in_turn = true},
    {.command = NULL},
};

/* The tool is approved and tried. Then the agent oversteps its scope, and asks for a wider one. */
const DemoStep DEMO_TOOL_STEPS[] = {
    {.kind = STEP_TOOL, .command = "add tools/by-price.yaml"},
    {.kind = STEP_AWAIT, .command = DEMO_TOOL, .in_turn = true},
    {.kind = STEP_TOOL, .command = "run " DEMO_TOOL " --wait 600 -p prices=data/prices.csv"},
    {.kind = STEP_TOOL,
     .command = "run " DEMO_TOOL " --wait 0 -p prices=README.md",
     .pause_ms = 600,
     .in_turn = true},
    {.kind = STEP_TOOL, .command = "add tools/by-price-wider.yaml", .in_turn = true},
    {.command = NULL},
};
