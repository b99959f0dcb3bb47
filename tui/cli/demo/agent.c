#include "tui/cli/demo/demo.h"

#include "backends/registry.h"
#include "engine/admin/tools.h"
#include "engine/approval/watch.h"
#include "engine/base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char PATIENCE_SECONDS[] = "600";

/* Like fork, but the child ends when its parent does, however that dies. */
static pid_t fork_dependant(void)
{
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0 && (!platform_tie_to_parent(SIGTERM, NULL) || getppid() != parent)) {
        _exit(EXIT_FAILURE);
    }
    return child;
}

static void wait_for_children(void)
{
    while (wait(NULL) > 0 || errno == EINTR) {
    }
}

static Strings step_words(Arena *arena, const DemoStep *step, const char *project)
{
    if (step->kind == STEP_TOOL) {
        return strings_split(arena, str_format(arena, "bailiff tool %s", step->command), ' ');
    }
    return STRINGS(arena, "bailiff", "run", "--workspace", project, "--wait", PATIENCE_SECONDS,
                   "--reason", step->reason, "-c", step->command);
}

static bool send_step(Arena *arena, const DemoStep *step, const char *project, char **environment)
{
    const Strings words = step_words(arena, step, project);
    char **argv = strings_to_array(arena, &words);
    const pid_t child = fork_dependant();
    if (child == 0) {
        char program[PATH_MAX];
        execve(platform_own_program(program), argv, environment);
        _exit(EXIT_FAILURE);
    }
    return child > 0;
}

/* Leaves the console's terminal, as a real agent's shell would be elsewhere. */
static bool detach(const char *project)
{
    sigset_t none;
    sigemptyset(&none);
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    return null >= 0 && setsid() >= 0 && chdir(project) == 0 && dup2(null, STDIN_FILENO) >= 0 &&
           dup2(null, STDOUT_FILENO) >= 0 && dup2(null, STDERR_FILENO) >= 0 &&
           (platform_name_process("demo-agent") || errno == ENOTSUP) &&
           signal(SIGTERM, SIG_DFL) != SIG_ERR && signal(SIGCHLD, SIG_DFL) != SIG_ERR &&
           sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

typedef struct {
    const DemoStep *steps;
    const char *project;
    const Strings *environment;
} Script;

static bool is_approved(Engine *engine, const char *name, bool *approved, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(engine->arena);
    Tools tools = {0};
    const bool listed = tools_list(engine, scratch, &tools, error);
    for (size_t i = 0; listed && i < tools.count; i++) {
        *approved |= str_equal(tools.items[i].name, name) && tools.items[i].stage != STAGE_DRAFT;
    }
    return listed;
}

static bool await_approval(Arena *arena, const Script *script, const char *name, Error *error)
{
    Engine *engine =
        engine_open(arena, script->environment, script->project, &BUILT_IN_BACKENDS, error);
    Store *store = engine ? engine_store(engine, error) : NULL;
    Watch *watch = store ? watch_open(store, arena, error) : NULL;
    bool approved = false;
    bool watching = watch != NULL;
    while (watching && is_approved(engine, name, &approved, error) && !approved) {
        WatchEvents events = {0};
        watching = watch_wait(watch, -1, -1, NULL, &events, error);
    }
    if (watch) {
        watch_close(watch);
    }
    engine_close(engine);
    return approved;
}

static bool act(Arena *arena, void *context, Error *error)
{
    const Script *script = context;
    char **environment = strings_to_array(arena, script->environment);
    if (!detach(script->project)) {
        return error_errno(error, "cannot leave the terminal");
    }
    for (const DemoStep *step = script->steps; step->command; step++) {
        if (step->in_turn) {
            wait_for_children();
        }
        (void)poll(NULL, 0, step->pause_ms); /* a pause cut short does no harm */
        if (step->kind == STEP_AWAIT) {
            if (!await_approval(arena, script, step->command, error)) {
                return false;
            }
        } else if (!send_step(arena, step, script->project, environment)) {
            return error_errno(error, "cannot send a request");
        }
    }
    wait_for_children();
    return true;
}

pid_t demo_agent_start(Arena *arena, const DemoStep *steps, const char *project,
                       const Strings *environment, Error *error)
{
    Script script = {steps, project, environment};
    /* The agent's orphans come here if they can, so that demo_agents_stop() waits for them. */
    const pid_t agent = platform_adopt_orphans() || errno == ENOTSUP ? fork_dependant() : -1;
    if (agent == 0) {
        _exit(arena_guard(arena, act, &script, error) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    if (agent < 0) {
        error_errno(error, "cannot start the demo's agent");
    }
    return agent;
}

bool demo_agent_has_finished(pid_t agent)
{
    /* Not reaped, so that its number stays its own until demo_agents_stop(). */
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)agent, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ended.si_pid != 0;
}

void demo_agents_stop(const pid_t *agents, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (agents[i] > 0) {
            (void)kill(agents[i], SIGKILL); /* our unreaped child; its requests get SIGTERM */
        }
    }
    wait_for_children();
}
