#include "tui/format.h"

#include "engine/base/clock.h"
#include "engine/base/path.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { SIXTY = 60 };

const char KILL_ADVICE[] = "a command cannot signal another's processes; 'bailiff ps' lists this "
                           "session's runs and 'bailiff stop ID' ends one, with no question";

const char *format_duration(Arena *arena, int64_t milliseconds)
{
    const int64_t seconds = milliseconds / MS_PER_SECOND;
    const int64_t minutes = seconds / SIXTY;
    if (seconds == 0) {
        return str_format(arena, "%" PRId64 " ms", milliseconds);
    }
    if (minutes == 0) {
        return str_format(arena, "%" PRId64 " s", seconds);
    }
    if (minutes < SIXTY) {
        return seconds % SIXTY
                   ? str_format(arena, "%" PRId64 " min %" PRId64 " s", minutes, seconds % SIXTY)
                   : str_format(arena, "%" PRId64 " min", minutes);
    }
    return str_format(arena, "%" PRId64 " h %" PRId64 " min", minutes / SIXTY, minutes % SIXTY);
}

const char *format_time(Arena *arena, int64_t time_ms)
{
    const time_t seconds = time_ms / MS_PER_SECOND;
    struct tm local;
    char text[sizeof "-2147483648-12-31 23:59:59"];
    if (!localtime_r(&seconds, &local) || !strftime(text, sizeof text, "%F %T", &local)) {
        return "(no date)";
    }
    return str_copy(arena, text);
}

const char *format_capability(Arena *arena, const char *home, const Capability *capability)
{
    switch (capability->kind) {
    case CAP_READ:
    case CAP_WRITE:
    case CAP_SOCKET:
        return str_equal(capability->value, ANY_WORKTREE)
                   ? "in the workspace"
                   : path_abbreviate_home(arena, home, capability->value);
    case CAP_TIMEOUT:
        return str_format(arena, "%s s", capability->value);
    case CAP_MEMORY:
        return str_format(arena, "%s MB", capability->value);
    default:
        return capability->value;
    }
}

const char *format_capset(Arena *arena, const char *home, const CapSet *set)
{
    Text text = text_new(arena);
    for (size_t i = 0; i < set->count; i++) {
        text_addf(&text, "%s%s %s", i ? ", " : "", CAP_KIND_NAMES[set->items[i].kind],
                  format_capability(arena, home, &set->items[i]));
    }
    return text_string(&text);
}

const char *format_pattern(Arena *arena, const char *home, const char *pattern)
{
    if (strpbrk(pattern, "'\"\\")) {
        return pattern;
    }
    Strings words = strings_split(arena, pattern, ' ');
    for (size_t i = 0; i < words.count; i++) {
        if (words.items[i][0] == '/') {
            words.items[i] = path_abbreviate_home(arena, home, words.items[i]);
        }
    }
    return strings_join(arena, &words, " ");
}

const char *format_terms(Arena *arena, const char *home, const GrantTerms *terms)
{
    return str_format(arena, "%s  up to %s%s%s", format_pattern(arena, home, terms->pattern),
                      RISK_NAMES[terms->level], terms->capabilities.count ? ", with " : "",
                      format_capset(arena, home, &terms->capabilities));
}

const char *format_time_limit(Arena *arena, const Capabilities *capabilities)
{
    return capabilities->background && !capabilities->timeout_ms
               ? "until the session ends"
               : format_duration(arena, capabilities->timeout_ms);
}

const char *format_limits(Arena *arena, const Capabilities *capabilities)
{
    const bool none = capabilities->environment == ENVIRONMENT_NONE;
    return str_format(arena, "%s, %" PRId64 " MB, %s%s environment",
                      format_time_limit(arena, capabilities), capabilities->memory_mb,
                      capabilities->may_fork ? "" : "no fork, ",
                      none ? "no" : ENVIRONMENT_POLICY_NAMES[capabilities->environment]);
}

const char *format_rule(Arena *arena, const char *home, const Rule *rule)
{
    const CapSet access = rule_written_access(arena, rule);
    Text text = text_new(arena);
    text_add(&text, rule_identity(arena, rule));
    if (rule->priority) {
        text_addf(&text, ", priority %" PRId64, rule->priority);
    }
    text_add(&text, rule->dangerous ? ", Dangerous too" : "");
    if (access.count) {
        text_addf(&text, ", with %s", format_capset(arena, home, &access));
    }
    if (rule->backend) {
        text_addf(&text, ", on %s", rule->backend);
    }
    if (rule->message) {
        text_addf(&text, ": \"%s\"", rule->message);
    }
    return text_string(&text);
}

static const char *format_bytes(Arena *arena, int64_t bytes)
{
    static const char *const UNITS[] = {"B", "KB", "MB", "GB", "TB"};
    static const double STEP = 1024;
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= STEP && unit + 1 < COUNT_OF(UNITS); unit++) {
        amount /= STEP;
    }
    return str_format(arena, "%.*f %s", unit ? 1 : 0, amount, UNITS[unit]);
}

const char *format_connection(Arena *arena, const Connection *connection)
{
    Text text = text_new(arena);
    text_addf(&text, "%s  %s", connection_destination(arena, connection->host, connection->port),
              connection->verdict == CONNECTION_LOCAL_ADDRESS
                  ? "refused as local"
                  : CONNECTION_VERDICT_NAMES[connection->verdict]);
    if (connection->count > 1) {
        text_addf(&text, " %" PRId64 " times", connection->count);
    }
    if (connection->detail) {
        text_addf(&text, " (%s)", connection->detail);
    }
    if (connection->verdict == CONNECTION_ALLOWED) {
        text_addf(&text, ", sent %s, received %s", format_bytes(arena, connection->sent_bytes),
                  format_bytes(arena, connection->received_bytes));
    }
    return text_string(&text);
}

const char *format_subject(Arena *arena, const Record *record)
{
    return record->during && record->diff.count
               ? str_format(arena, "+ net %s for %s", record->diff.items[0].value, record->command)
               : record->command;
}
