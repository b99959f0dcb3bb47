/* The console on a scratch home, while a scripted agent makes real requests. Nothing of the
 * owner's is read or written. */
#include "tui/cli/demo/demo.h"

#include "backends/registry.h"
#include "engine/admin/tools.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/store/history.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/console/loop.h"
#include "tui/console/terminal/interrupts.h"
#include "tui/console/terminal/screen.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHELL_AGENT, TOOL_AGENT, AGENT_COUNT };

typedef struct {
    Engine *engine;
    pid_t agents[AGENT_COUNT];
} Demo;

static const char *make_scratch_home(Arena *arena, Error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/') {
        parent = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
    }
    char *home = str_format(arena, "%s/bailiff-demo-XXXXXX", parent);
    if (!mkdtemp(home)) {
        error_errno(error, "cannot make a scratch directory in %s", parent);
        return NULL;
    }
    return path_resolve(arena, home);
}

static bool write_files(Arena *arena, const char *home, Error *error)
{
    for (const DemoFile *file = DEMO_FILES; file->path; file++) {
        const char *path = path_join(arena, home, file->path);
        Text content = text_new(arena);
        text_add(&content, file->content);
        if (!directory_make(arena, path_parent(arena, path), error) ||
            !file_replace(arena, path, &content, error)) {
            return false;
        }
        if (file->executable && chmod(path, S_IRWXU) != 0) {
            return error_errno(error, "cannot make %s executable", path);
        }
    }
    return true;
}

static Strings scratch_environment(Arena *arena, const char *home)
{
    static const char *const KEPT[] = {"PATH", "TERM", "NO_COLOR", "LANG", "TZ"};
    Strings environment =
        STRINGS(arena, str_format(arena, "HOME=%s", home),
                str_format(arena, "BAILIFF_HOME=%s/" DEMO_STATE, home), "BAILIFF_SESSION=demo");
    for (size_t i = 0; i < COUNT_OF(KEPT); i++) {
        const char *value = getenv(KEPT[i]);
        if (value) {
            strings_pushf(arena, &environment, "%s=%s", KEPT[i], value);
        }
    }
    return environment;
}

static const char *request_advice(const Record *record)
{
    for (const DemoStep *step = DEMO_STEPS; step->command; step++) {
        if (step->advice && str_equal(step->command, record->command)) {
            return step->advice;
        }
    }
    return "A tool on trial asks for each run, until three have succeeded. Press o.";
}

/* NULL once the owner has nothing more to do about the tool. */
static const char *tool_advice(const Demo *demo, Arena *arena, bool on_screen)
{
    Tools tools = {0};
    Error unreadable; /* the console reports that itself */
    if (!tools_list(demo->engine, arena, &tools, &unreadable) || tools.count == 0 ||
        tools.items[0].rejected) {
        return NULL;
    }
    const Tool *tool = &tools.items[0];
    if (tool->stage != STAGE_DRAFT) {
        return demo_agent_has_finished(demo->agents[TOOL_AGENT])
                   ? NULL
                   : "The agent is trying its tool. Press 1 to see the run.";
    }
    if (!tool->ever_approved) {
        return on_screen ? "This is all that the tool could do. Press a, and the agent will run it."
                         : "The agent has declared a tool, which is a draft. Press 2 to review it.";
    }
    return on_screen ? "It lost your trust, and the agent now wants more for it. Press d to reject."
                     : "The tool is a draft again. Press 2 to see why.";
}

static const char *advise(void *context, Arena *arena, const View *view, int64_t subject)
{
    if (str_equal(view->name, "Grants")) {
        return "What you answer with s or p is kept here, until you revoke it.";
    }
    if (str_equal(view->name, "History")) {
        return "Every request is recorded here, with who answered it. Press / to search.";
    }
    if (str_equal(view->name, "Preview")) {
        return "A preview runs on a copy. a applies it, and u takes that back in History.";
    }
    const Demo *demo = context;
    Record record;
    Error unreadable; /* the console reports a broken store itself */
    if (subject > 0 && history_get(demo->engine->store, arena, subject, &record, &unreadable)) {
        return request_advice(&record);
    }
    const bool finished = demo_agent_has_finished(demo->agents[SHELL_AGENT]);
    const char *advice = finished || subject < 0 ? tool_advice(demo, arena, subject < 0) : NULL;
    if (advice) {
        return advice;
    }
    return finished
               ? "The agent has finished. Press 1 and j to see what each command did; q leaves."
               : "A scripted agent is at work on a scratch project. What only reads runs at once.";
}

static bool play(Arena *arena, const char *home, int *status, Error *error)
{
    const char *project = path_join(arena, home, DEMO_PROJECT);
    const Strings environment = scratch_environment(arena, home);
    if (!write_files(arena, home, error)) {
        return false;
    }
    /* Before the store is opened, because SQLite's handles must not cross a fork. */
    Demo demo = {0};
    demo.agents[SHELL_AGENT] = demo_agent_start(arena, DEMO_STEPS, project, &environment, error);
    demo.agents[TOOL_AGENT] =
        demo_agent_start(arena, DEMO_TOOL_STEPS, project, &environment, error);
    if (demo.agents[SHELL_AGENT] > 0 && demo.agents[TOOL_AGENT] > 0) {
        demo.engine = engine_open(arena, &environment, project, &BUILT_IN_BACKENDS, error);
    }
    const Guide guide = {"demo", &demo, advise};
    const bool played = demo.engine && console_run(arena, demo.engine, &guide, status, error);
    demo_agents_stop(demo.agents, AGENT_COUNT);
    engine_close(demo.engine);
    return played;
}

static void say_what_next(Arena *arena)
{
    static const char *const LINES[] = {
        "The demo's scratch project has been removed. To use Bailiff on your own:",
        "",
        "  ./dev install                 install it, if you are running it from a checkout",
        "  bailiff setup claude          connect your agent; also codex, gemini or cursor",
        "  bailiff                       open the console, and leave it open",
        "  bailiff run -c 'make test'    send a command yourself, from another terminal",
        "  bailiff audit                 see everything that was asked, answered and run",
        "  bailiff doctor                see what the sandbox enforces on this machine",
    };
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        print_line(arena, "%s", LINES[i]);
    }
}

static int run(Cli *cli)
{
    if (!screen_check(&cli->error)) {
        return cli_fail(cli);
    }
    (void)interrupts_catch(); /* from here on, a signal waits until it can be cleaned up after */
    const char *home = make_scratch_home(cli->arena, &cli->error);
    if (!home) {
        return cli_fail(cli);
    }
    int status = STATUS_OK;
    const bool played = play(cli->arena, home, &status, &cli->error);
    Error second_failure;
    if (!tree_remove(home, played ? &cli->error : &second_failure) || !played) {
        return cli_fail(cli);
    }
    say_what_next(cli->arena);
    return status;
}

const Command DEMO_COMMAND = {
    .name = "demo",
    .summary = "Try the console on a scratch project, with a scripted agent",
    .examples = "bailiff demo",
    .tolerates_bad_config = true,
    .run = run,
};
