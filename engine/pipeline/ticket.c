#include "engine/pipeline/ticket.h"

#include "engine/approval/lifetimes.h"
#include "engine/base/clock.h"
#include "engine/pipeline/context.h"

const char *ticket_issue(Arena *arena, const Context *context, const Clearance *clearance,
                         const Replay *applied, Error *error)
{
    const Host *host = context->host;
    Ticket ticket = {.request = *context->request,
                     .expires_ms = clock_wall_ms() + HOLD_MS,
                     .approval = clearance ? *clearance_approval(clearance) : (Approval){0},
                     .applied = *applied};
    ticket.request.session = context->session;
    ticket.request.workspace = context->analyser.places->workspace.root;
    for (size_t i = 0; i < host->environment.count; i++) {
        if (ticket_holds_variable(host->environment.items[i])) {
            strings_push(arena, &ticket.variables, host->environment.items[i]);
        }
    }
    const char *word = ticket_new_word(arena, host, context->session);
    return ticket_write(arena, host, word, &ticket, error) ? word : NULL;
}

Engine *ticket_redeem(const Engine *engine, Arena *arena, const char *word,
                      const CommandText *command, Ticket *ticket, Error *error)
{
    const Host *host = &engine->host;
    if (!ticket_read(arena, host, word, command, ticket, error) ||
        !ticket_use_up(arena, host, word, error)) {
        return NULL;
    }
    Strings environment = {0};
    for (size_t i = 0; i < host->environment.count; i++) {
        if (!ticket_holds_variable(host->environment.items[i])) {
            strings_push(arena, &environment, host->environment.items[i]);
        }
    }
    strings_extend(arena, &environment, &ticket->variables);
    return engine_open(arena, &environment, host->cwd, engine->registry, error);
}
