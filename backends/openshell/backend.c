#include "backends/openshell/backend.h"

#include "backends/common/transfer/transfer.h"
#include "backends/openshell/modes.h"

enum { STRENGTH = 60 };

static const char *const MODES[] = {"remote", "mirror", NULL};

static bool is_plain_word(const char *value, Error *why)
{
    return (*value && *value != '-') || error_set(why, "a name that does not begin with -");
}

static const BackendSetting SETTINGS[] = {
    {.name = "mode", .kind = SETTING_CHOICE, .choices = MODES},
    {.name = "client", .kind = SETTING_TEXT},
    {.name = "gateway", .kind = SETTING_TEXT, .accepts = is_plain_word},
    {.name = "image", .kind = SETTING_TEXT, .accepts = is_plain_word},
    {0},
};

static bool mirrors(const Host *host)
{
    return setting_choice(host, OPENSHELL_NAME, "mode", MODES) != 0;
}

static bool openshell_available(Arena *arena, const Host *host, Error *why)
{
    return mirrors(host) ? openshell_mirror_backend(arena, host, why) != NULL
                         : openshell_remote_available(arena, host, why);
}

typedef struct {
    const Host *host;
    unsigned guards;
} Inquiry;

static bool ask_mirror(Arena *arena, void *context, Error *error)
{
    Inquiry *inquiry = context;
    const Backend *inner = openshell_mirror_backend(arena, inquiry->host, error);
    inquiry->guards = inner ? inner->guards(inquiry->host) | GUARD_PROTECTED_NAMES : 0;
    return true;
}

static unsigned openshell_guards(const Host *host)
{
    if (!mirrors(host)) {
        return GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_LISTED_HOSTS |
               GUARD_PROTECTED_NAMES | GUARD_SENSITIVE_PATHS | GUARD_PRIVATE_TMP | GUARD_SOCKETS |
               GUARD_PROCESSES;
    }
    AUTO_ARENA Arena *arena = arena_new();
    Inquiry inquiry = {.host = host};
    Error unreported; /* then it claims nothing */
    return arena && arena_guard(arena, ask_mirror, &inquiry, &unreported) ? inquiry.guards : 0;
}

static void remote_gaps(Arena *arena, const Capabilities *capabilities, Strings *gaps)
{
    strings_push(arena, gaps,
                 "memory is limited only if the gateway's driver does so, and processes are not");
    strings_push(arena, gaps, "a gateway's global policy replaces the one that Bailiff sends");
    if (!capabilities || capset_has_kind(&capabilities->access, CAP_NET)) {
        strings_push(arena, gaps,
                     "the gateway looks hosts up, so a listed name may lead to a private address, "
                     "and connections are not recorded here");
    }
}

static void openshell_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                           Strings *gaps)
{
    transfer_gaps(arena, places, capabilities, gaps);
    if (!mirrors(places->host)) {
        remote_gaps(arena, capabilities, gaps);
        return;
    }
    Error unavailable;
    const Backend *inner = openshell_mirror_backend(arena, places->host, &unavailable);
    if (inner) {
        inner->gaps(arena, places, capabilities, gaps);
    }
}

static bool openshell_admits(Arena *arena, const Places *places, const Capabilities *capabilities,
                             Error *why)
{
    return transfer_admits(arena, places, capabilities, why) &&
           (mirrors(places->host) || openshell_policy(arena, capabilities, why));
}

static RunResult openshell_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                   Error *error)
{
    return mirrors(spec->places->host) ? openshell_mirror_execute(arena, spec, hooks, error)
                                       : openshell_remote_execute(arena, spec, hooks, error);
}

static const char *openshell_profile(Arena *arena, const RunSpec *spec, Error *error)
{
    return transfer_admits(arena, spec->places, spec->capabilities, error)
               ? openshell_policy(arena, spec->capabilities, error)
               : NULL;
}

const Backend OPENSHELL_BACKEND = {
    .name = OPENSHELL_NAME,
    .summary = "a copy of the workspace in an NVIDIA OpenShell sandbox, or in a local one",
    .checked = "against a stand-in for its command line; mirror mode on the real kernel",
    .settings = SETTINGS,
    .strength = STRENGTH,
    .remote = true,
    .available = openshell_available,
    .guards = openshell_guards,
    .gaps = openshell_gaps,
    .admits = openshell_admits,
    .execute = openshell_execute,
    .prune = openshell_prune,
    .profile = openshell_profile,
};
