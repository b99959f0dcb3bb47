#include "backends/windows/bridge.h"

#include "backends/common/process/helper.h"
#include "engine/base/encoding.h"

#include <string.h>

/* Labelling visits every file of a tree. */
enum { HELPER_PATIENCE_MS = 10 * 60 * 1000 };

bool bridge_open(Arena *arena, const Host *host, Bridge *bridge, Error *why)
{
    /* Never from PATH, which may lead into a workspace. */
    const char *wslpath = setting_text(host, "windows", "wslpath", "/bin/wslpath");
    const char *helper = setting_text(host, "windows", "helper", NULL);
    *bridge = (Bridge){.arena = arena, .host = host, .wslpath = client_find(arena, host, wslpath)};
    if (bridge->wslpath == NULL) {
        return error_set(why, "there is no %s: install Bailiff inside WSL2", wslpath);
    }
    bridge->helper =
        helper ? client_find(arena, host, helper) : helper_find(arena, host, "bailiff-windows.exe");
    return bridge->helper != NULL ||
           error_set(why, "there is no %s: install gcc-mingw-w64-x86-64 and build Bailiff again",
                     helper ? helper : "bailiff-windows.exe");
}

const char *bridge_path(const Bridge *bridge, const char *path, Error *error)
{
    const ClientCall call = {.argv = STRINGS(bridge->arena, bridge->wslpath, "-w", path)};
    ClientReply reply;
    if (!client_expect(bridge->arena, bridge->host, &call, &reply, error)) {
        error_prefix(error, "cannot find Windows' name for %s", path);
        return NULL;
    }
    const char *name = text_string(&reply.out);
    return str_copy_n(bridge->arena, name, strcspn(name, "\r\n"));
}

const char *bridge_drive_path(const Bridge *bridge, const char *path, Error *error)
{
    const char *name = bridge_path(bridge, path, error);
    if (name != NULL && (*name == '\0' || !str_starts_with(name + 1, ":\\"))) {
        error_set(error,
                  "Windows cannot label %s, which is not on one of its drives: work under "
                  "/mnt/c, for example",
                  path);
        return NULL;
    }
    return name;
}

void request_add(Text *fields, FieldTag tag, const char *value)
{
    text_add_char(fields, (char)tag);
    text_add_bytes(fields, value, strlen(value) + 1);
}

Strings bridge_variables(const Bridge *bridge, const char *action, const Text *fields)
{
    Arena *arena = bridge->arena;
    Text request = text_new(arena);
    request_add(&request, FIELD_ACTION, action);
    text_add_bytes(&request, text_string(fields), fields->length);
    const char *digits = hex_encode(arena, request.bytes, request.length);
    const size_t length = strlen(digits);
    /* The last piece is empty, so that an inherited variable cannot continue the request. */
    Strings variables = {0};
    Strings names = {0};
    for (size_t at = 0; at < length + REQUEST_PIECE_DIGITS; at += REQUEST_PIECE_DIGITS) {
        const char *name = str_format(arena, REQUEST_VARIABLE "%zu", names.count);
        const char *piece = at < length ? digits + at : "";
        strings_push(arena, &names, name);
        strings_pushf(arena, &variables, "%s=%.*s", name, REQUEST_PIECE_DIGITS, piece);
    }
    /* WSL hands Windows the variables that WSLENV lists, and no others. */
    strings_pushf(arena, &variables, "WSLENV=%s", strings_join(arena, &names, ":"));
    return variables;
}

ClientCall bridge_call(const Bridge *bridge, const char *action, const Text *fields)
{
    return (ClientCall){.argv = STRINGS(bridge->arena, bridge->helper),
                        .environment = bridge_variables(bridge, action, fields),
                        .timeout_ms = HELPER_PATIENCE_MS};
}

bool bridge_ask(const Bridge *bridge, const char *action, const Text *fields, Error *error)
{
    const ClientCall call = bridge_call(bridge, action, fields);
    ClientReply reply;
    return client_expect(bridge->arena, bridge->host, &call, &reply, error);
}
