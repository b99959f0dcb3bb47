#include "engine/risk/implied_needs/implied_needs.h"

static const Bundle BUNDLES[] = {
    {"none", NULL},
    {"git", bundle_git},
    {"gh", bundle_gh},
    {"glab", bundle_glab},
    {"npm", bundle_npm},
    {"npm-registry", bundle_npm_registry},
    {"yarn", bundle_yarn},
    {"npx", bundle_npx},
    {"pip", bundle_pip},
    {"pip-registry", bundle_pip_registry},
    {"pip-environment", bundle_pip_environment},
    {"cargo", bundle_cargo},
    {"cargo-build", bundle_cargo_build},
    {"go", bundle_go},
    {"go-build", bundle_go_build},
};

const Bundle *bundles_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(BUNDLES); i++) {
        if (str_equal(BUNDLES[i].name, name)) {
            return &BUNDLES[i];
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
