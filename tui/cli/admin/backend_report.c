#include "tui/cli/admin/backend_report.h"

#include "tui/cli/admin/doctor_apparmor.h"
#include "tui/cli/output.h"

static Strings guard_names(Arena *arena, unsigned guards)
{
    static const struct {
        Guard guard;
        const char *name;
    } NAMES[] = {
        {GUARD_WRITES, "writes"},
        {GUARD_READS, "reads"},
        {GUARD_NETWORK, "network"},
        {GUARD_LISTED_HOSTS, "listed hosts"},
        {GUARD_PROTECTED_NAMES, "protected names"},
        {GUARD_SENSITIVE_PATHS, "sensitive paths"},
        {GUARD_PRIVATE_TMP, "private /tmp"},
        {GUARD_SOCKETS, "sockets"},
        {GUARD_PROCESSES, "processes"},
        {GUARD_LIMITS, "limits"},
    };
    Strings names = {0};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (guards & NAMES[i].guard) {
            strings_push(arena, &names, NAMES[i].name);
        }
    }
    return names;
}

BackendReport backend_examine(Arena *arena, const Places *places, const Backend *backend)
{
    BackendReport report = {.backend = backend,
                            .declares = guard_names(arena, backend->guards(places->host))};
    Error why;
    if (!backend->available(arena, places->host, &why)) {
        report.unavailable = str_copy(arena, why.message);
        report.advice = str_equal(backend->name, "linux") ? apparmor_advice(arena) : NULL;
    } else {
        backend->gaps(arena, places, NULL, &report.gaps);
    }
    return report;
}

json_t *backend_report_to_json(Arena *arena, const BackendReport *report)
{
    json_t *object = json_new_object(arena);
    json_put_string(arena, object, "name", report->backend->name);
    json_put_bool(arena, object, "available", !report->unavailable);
    json_put_bool(arena, object, "remote", report->backend->remote);
    json_put_string(arena, object, "reason", report->unavailable);
    json_put_string(arena, object, "advice", report->advice);
    json_put_strings(arena, object, "enforces",
                     report->unavailable ? &(Strings){0} : &report->declares);
    json_put_strings(arena, object, "declares", &report->declares);
    json_put_string(arena, object, "checked", report->backend->checked);
    json_put_strings(arena, object, "gaps", &report->gaps);
    return object;
}

void backend_report_print(Arena *arena, const BackendReport *report, bool in_use)
{
    const Backend *backend = report->backend;
    print_line(arena, "%s%s: %s", backend->name, in_use ? " (in use)" : "", backend->summary);
    if (report->unavailable) {
        print_line(arena, "  unavailable  %s", report->unavailable);
    }
    if (report->advice) {
        print_line(arena, "  advice       %s", report->advice);
    }
    print_line(arena, "  %s     %s", report->unavailable ? "declares" : "enforces",
               report->declares.count ? strings_join(arena, &report->declares, ", ") : "nothing");
    print_line(arena, "  checked      %s", backend->checked);
    for (size_t i = 0; i < report->gaps.count; i++) {
        print_line(arena, "  gap          %s", report->gaps.items[i]);
    }
}
