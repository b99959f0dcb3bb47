#include "library/request.h"

#include <string.h>

/* Of the first release: it never changes. */
static const size_t SMALLEST_SIZE = offsetof(BailiffRequest, on_waiting) + sizeof(void (*)(void));
static const size_t LARGEST_SIZE = 4096;
static const int64_t LARGEST_NUMBER = INT64_C(1) << 40;

/* An unknown field may be a restriction, so one that is set is never ignored. */
static bool copy_known_fields(const BailiffRequest *given, BailiffRequest *known, Error *error)
{
    if (!given || given->size < SMALLEST_SIZE || given->size > LARGEST_SIZE) {
        return error_set(error, "expected a request whose size is sizeof(BailiffRequest)");
    }
    for (size_t i = sizeof *known; i < given->size; i++) {
        if (((const char *)given)[i] != 0) {
            return error_set(error, "the request needs a newer libbailiff than " BAILIFF_VERSION);
        }
    }
    *known = (BailiffRequest){0};
    memcpy(known, given, given->size < sizeof *known ? given->size : sizeof *known);
    return true;
}

static bool import_command(Arena *arena, const BailiffRequest *known, CommandText *command,
                           Error *error)
{
    command->line = known->line;
    if (known->argv) {
        command->argv = strings_from_array(arena, known->argv);
    }
    return (command->line != NULL) != (command->argv.count > 0) ||
           error_set(error, "a request needs either a line or an argv");
}

static bool import_mode(Arena *arena, const char *name, Request *request, Error *error)
{
    if (!name) {
        return true;
    }
    const int index = str_index(MODE_NAMES, name);
    if (index < 0) {
        const Strings names = strings_from_array(arena, MODE_NAMES);
        return error_set(error, "mode: expected one of %s, found '%s'",
                         strings_join(arena, &names, ", "), name);
    }
    Mode *mode = ARENA_NEW(arena, Mode);
    *mode = (Mode)index;
    request->mode = mode;
    return true;
}

static bool import_access(Arena *arena, const char *const *entries, CapSet *access, Error *error)
{
    for (; entries && *entries; entries++) {
        const char *entry = *entries;
        const size_t length = strcspn(entry, " ");
        const int kind = str_index(CAP_KIND_NAMES, str_copy_n(arena, entry, length));
        if (kind < 0 || kind > CAP_ENV || !entry[length]) {
            return error_set(error,
                             "access: expected read, write, net, listen, socket or env, a space "
                             "and a value, found '%s'",
                             entry);
        }
        capset_add(arena, access, (CapKind)kind, entry + length + 1);
    }
    return true;
}

static bool check_name(const char *field, const char *name, Error *error)
{
    return !name || *name || error_set(error, "%s is empty", field);
}

static bool check_number(const char *field, int64_t number, Error *error)
{
    return (number >= 0 && number <= LARGEST_NUMBER) ||
           error_set(error, "%s: expected a number from 0 to 2^40", field);
}

bool request_import(Arena *arena, const BailiffRequest *given, BailiffRequest *known,
                    Request *request, Error *error)
{
    if (!copy_known_fields(given, known, error)) {
        return false;
    }
    *request = (Request){
        .timeout_ms = known->timeout_ms,
        .memory_mb = known->memory_mb,
        .backend = known->backend,
        .workspace = known->workspace,
        .session = known->session,
        .purpose = known->purpose,
        .wait = {.ms = known->wait_ms, .given = true},
    };
    return import_command(arena, known, &request->subject.command, error) &&
           import_mode(arena, known->mode, request, error) &&
           import_access(arena, known->access, &request->access, error) &&
           check_name("backend", known->backend, error) &&
           check_name("workspace", known->workspace, error) &&
           check_name("session", known->session, error) &&
           check_number("timeout_ms", known->timeout_ms, error) &&
           check_number("memory_mb", known->memory_mb, error) &&
           check_number("wait_ms", known->wait_ms, error);
}
