#include "engine/risk/implied_needs/implied_needs.h"

static const ImpliedNeeds IMPLIED_NEEDS[] = {
    {"none", NULL},
    {"git", implied_by_git},
    {"gh", implied_by_gh},
    {"glab", implied_by_glab},
    {"npm", implied_by_npm},
    {"npm-registry", implied_by_npm_registry},
    {"yarn", implied_by_yarn},
    {"npx", implied_by_npx},
    {"pip", implied_by_pip},
    {"pip-registry", implied_by_pip_registry},
    {"pip-environment", implied_by_pip_environment},
    {"cargo", implied_by_cargo},
    {"cargo-build", implied_by_cargo_build},
    {"go", implied_by_go},
    {"go-build", implied_by_go_build},
};

const ImpliedNeeds *implied_needs_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(IMPLIED_NEEDS); i++) {
        if (str_equal(IMPLIED_NEEDS[i].name, name)) {
            return &IMPLIED_NEEDS[i];
        }
    }
    return NULL;
}

const ShellWord *call_flag_value(const Call *call, const char *names)
{
    const Strings wanted = strings_split(call->job->arena, names, ' ');
    for (size_t i = call->flag_values.count; i-- > 0;) {
        if (strings_contain(&wanted, call->flag_values.items[i].name)) {
            return call->flag_values.items[i].value;
        }
    }
    return NULL;
}

const char *call_variable(const Call *call, const char *name)
{
    const char *value = environment_get(&call->job->places->host->environment, name);
    for (size_t i = 0; i < call->scope.assignments.count; i++) {
        const ShellAssignment *assignment = &call->scope.assignments.items[i];
        if (str_equal(assignment->name, name)) {
            value = assignment->value.kind == WORD_LITERAL ? assignment->value.text : NULL;
        }
    }
    return value && *value ? value : NULL;
}

void call_need_variable(Call *call, const char *name)
{
    if (job_withholds(call->job, name)) {
        call_need(call, CAP_ENV, name);
    }
}
