#include "engine/risk/usage.h"

#include "engine/risk/implied_needs/implied_needs.h"
#include "engine/risk/options.h"

#include <string.h>

typedef enum { HOLDS_NOT, HOLDS_MAYBE, HOLDS } Holds;

/* How the operands are to be read, once the case and the flags have had their say. */
typedef struct {
    const Case *choice; /* or NULL */
    const Pattern *operands;
    const char *default_operand;
    const ShellWord *operands_directory; /* or NULL */
    int stem;
} Reading;

static void walk(Call *call, const Entry *entry, const Entry *inherited, Words arguments);

void call_keep_word(Call *call, const ShellWord *word)
{
    strings_push(call->job->arena, &call->part.stem, word->text);
    call_add_word(call, word);
    call->scope.exact_only |= word->kind != WORD_LITERAL;
}

static void add_canonical(Call *call, Words words)
{
    for (size_t i = 0; i < words.count; i++) {
        call_add_word(call, &words.items[i]);
    }
}

static bool looks_like_subcommand(const ShellWord *word)
{
    const char *text = word->text;
    return word->kind == WORD_LITERAL && *text >= 'a' && *text <= 'z' &&
           !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-_:")];
}

void judge_unknown_arguments(Call *call, Words arguments)
{
    call->is_runner = true;
    const bool keeps_first = arguments.count && looks_like_subcommand(&arguments.items[0]);
    if (keeps_first) {
        call_keep_word(call, &arguments.items[0]);
    }
    add_canonical(call, words_from(arguments, keeps_first ? 1 : 0));
    for (size_t i = 0; i < arguments.count; i++) {
        judge_word(call, ROLE_ARGUMENT, &arguments.items[i]);
    }
}

static const char *default_reason(const Effect *effect)
{
    if (effect->level > RISK_CAUTION) {
        return effect->level == RISK_UNKNOWN ? "could do anything" : "can do lasting harm";
    }
    if (effect->runs_code) {
        return "runs project code";
    }
    if (effect->hosts.count) {
        return "uses the network";
    }
    if (effect->git.count) {
        return "changes the repository";
    }
    return effect->level == RISK_CAUTION ? "changes files" : NULL;
}

static void amend_reading(Reading *reading, const Effect *effect)
{
    if (effect->operands.roles.count) {
        reading->operands = &effect->operands;
    }
    if (effect->default_operand) {
        reading->default_operand = effect->default_operand;
    }
    if (effect->stem != STEM_UNSET && reading->stem != STEM_NONE) {
        reading->stem = effect->stem;
    }
}

static void apply_effect(Call *call, const Effect *effect)
{
    Arena *arena = call->job->arena;
    call_raise(call, effect->level, effect->reason ? effect->reason : default_reason(effect));
    if (effect->wipes) {
        call_wipes(call, effect->reason ? effect->reason : default_reason(effect));
    }
    call->part.runs_code |= effect->runs_code;
    call->part.writes_workspace |= effect->runs_code || effect->writes_workspace;
    call->scope.exact_only |= effect->stem == STEM_NONE;
    strings_extend(arena, &call->git_writes, &effect->git);
    for (size_t i = 0; i < effect->hosts.count; i++) {
        judge_host_name(call, effect->hosts.items[i]);
    }
    for (size_t i = 0; i < effect->implied.count; i++) {
        const ImpliedWord *implied = &effect->implied.items[i];
        ShellWord *word = ARENA_NEW(arena, ShellWord);
        *word = shell_literal(
            arena, path_expand_home(arena, call->job->places->host->home, implied->text));
        if (strchr(implied->text, '*')) {
            word->kind = WORD_GLOB;
            word->pattern = word->text;
        }
        judge_word(call, implied->role, word);
    }
}

static Holds any_matches(const Strings *globs, const ShellWord *words, size_t count)
{
    Holds holds = HOLDS_NOT;
    for (size_t i = 0; i < count && holds != HOLDS; i++) {
        if (words[i].kind != WORD_LITERAL) {
            holds = HOLDS_MAYBE;
        } else if (globs_match(globs, words[i].text)) {
            holds = HOLDS;
        }
    }
    return holds;
}

static Holds weaker(Holds left, Holds right)
{
    return left < right ? left : right;
}

static Holds count_holds(const Case *choice, const ShellWords *operands)
{
    size_t least = 0;
    size_t most = operands->count;
    for (size_t i = 0; i < operands->count; i++) {
        const ShellWord *word = &operands->items[i];
        most = word->may_split ? INT64_MAX : most;
        least += word->may_split && word->kind == WORD_COMPUTED ? 0 : 1;
    }
    if (most < choice->least || least > choice->most) {
        return HOLDS_NOT;
    }
    return least >= choice->least && most <= choice->most ? HOLDS : HOLDS_MAYBE;
}

static Holds case_holds(Call *call, const Case *choice, const Options *options)
{
    const ShellWords *operands = &options->operands;
    if ((choice->with.count && !options_have_any(options, &choice->with)) ||
        options_have_any(options, &choice->without)) {
        return HOLDS_NOT;
    }
    const char *input = choice->input.count ? guess_whole_input(call) : NULL;
    if (choice->input.count && (!input || !globs_match(&choice->input, input))) {
        return HOLDS_NOT;
    }
    Holds holds = count_holds(choice, operands);
    if (choice->first.count) {
        holds =
            weaker(holds, any_matches(&choice->first, operands->items, operands->count ? 1 : 0));
    }
    if (choice->any.count) {
        holds = weaker(holds, any_matches(&choice->any, operands->items, operands->count));
    }
    return holds;
}

/* A case lowers the level only when it is certain. One that merely could hold ends Safe. */
static const Case *choose_case(Call *call, const Entry *entry, const Options *options)
{
    const RiskLevel usual = entry->effect.level;
    for (size_t i = 0; i < entry->cases.count; i++) {
        const Case *choice = &entry->cases.items[i];
        const Holds holds = case_holds(call, choice, options);
        const bool lowers = choice->effect.level < usual;
        if (lowers && options_undo_any(options, &choice->with)) {
            continue;
        }
        if ((holds == HOLDS && !(lowers && options->doubt && choice->effect.level == RISK_SAFE)) ||
            (holds == HOLDS_MAYBE && usual == RISK_SAFE && choice->effect.level > RISK_SAFE)) {
            return choice;
        }
    }
    return NULL;
}

static bool flag_applies(const GivenFlag *given)
{
    const Flag *flag = given->flag;
    const size_t count = given->values.count ? 1 : 0;
    return (!flag->only.count || any_matches(&flag->only, given->values.items, count)) &&
           any_matches(&flag->except, given->values.items, count) != HOLDS;
}

/* python -m pip: the module joins the stem, and its own entry reads the arguments. */
static void judge_module(Call *call, const GivenFlag *given)
{
    const ShellWord *module = &given->values.items[0];
    const ShellWord flag = shell_literal(call->job->arena, given->name);
    const Words arguments = words_from((Words){given->values.items, given->values.count}, 1);
    const char *name = NULL;
    const Entry *entry = catalogue_find(call->job->analyser->catalogue, module->text, &name);
    call_keep_word(call, &flag);
    call_keep_word(call, module);
    call->has_code = true;
    call->runs_module = true;
    if (entry && module->kind == WORD_LITERAL && ++call->scope.depth <= SHELL_MAX_DEPTH) {
        if (entry->effect.runs_code) { /* it runs project code either way, so one grant serves */
            call->part.stem = STRINGS(call->job->arena, name);
        }
        walk(call, entry, NULL, arguments);
    } else {
        judge_unknown_arguments(call, arguments);
    }
    call_runs_code(call, RISK_CAUTION, "runs a module");
}

static bool names_module(const GivenFlag *given)
{
    return given->values.count && given->flag->values.roles.items[0] == ROLE_MODULE;
}

static const Pattern *value_roles(const GivenFlag *given, const Case *choice)
{
    for (size_t i = 0; choice && i < choice->recasts.count; i++) {
        if (strings_contain(&choice->recasts.items[i].flags, given->name)) {
            return &choice->recasts.items[i].values;
        }
    }
    return &given->flag->values;
}

/* A flag that runs code alters a program that would not have run any. */
static void apply_flags(Call *call, const Entry *entry, const Options *options, Reading *reading)
{
    const bool runs_code_anyway = entry->effect.runs_code || entry->input != INPUT_DATA;
    for (size_t i = 0; i < options->flags.count; i++) {
        const GivenFlag *given = &options->flags.items[i];
        const Pattern *pattern = value_roles(given, reading->choice);
        const Words values = {given->values.items, given->values.count};
        strings_push(call->job->arena, &call->given, given->name);
        if (values.count) {
            VECTOR_PUSH(call->job->arena, &call->flag_values,
                        (FlagValue){given->name, values.items});
        }
        if (flag_applies(given)) {
            apply_effect(call, &given->flag->effect);
            amend_reading(reading, &given->flag->effect);
            call->scope.altered |= given->flag->effect.runs_code && !runs_code_anyway;
            if (given->flag->effect.level == RISK_UNKNOWN && values.count) {
                guess_setting(call, values.items);
            }
        }
        for (size_t k = 0; k < values.count && k < pattern->roles.count; k++) {
            const Role role = pattern->roles.items[k];
            if (role == ROLE_DIRECTORY && entry->style[STYLE_BUNDLED]) {
                reading->operands_directory = &values.items[k];
            } else {
                judge_role(call, role, words_from(values, k));
            }
        }
    }
}

/* As with tar -C: it moves the operands after it, but never the flags' files. */
static void add_operands_directory(Call *call, const ShellWord *word)
{
    const Strings before = call->scope.directories;
    judge_directory_change(call, word);
    if (call->scope.directories.items != before.items) {
        strings_extend(call->job->arena, &call->scope.directories, &before);
    }
}

/* Roles before the repeated one take the first operands, and those after it the last. */
static Role role_at(const Pattern *pattern, size_t index, size_t count)
{
    if (!pattern->roles.count) {
        return ROLE_DATA;
    }
    const size_t after = pattern->roles.count - pattern->repeated - 1;
    if (index < pattern->repeated) {
        return pattern->roles.items[index];
    }
    if (count - index <= after) {
        return pattern->roles.items[pattern->roles.count - (count - index)];
    }
    return pattern->roles.items[pattern->repeated];
}

static bool is_assignment(const ShellWord *word)
{
    const size_t length = strcspn(word->text, "=");
    return length && word->text[length] &&
           (word->kind == WORD_LITERAL || length < word->known_length);
}

/* `decides_command`: the doubtful word could shift which word is the command or subcommand. */
static void judge_doubt(Call *call, const char *word, bool decides_command)
{
    const char *reason =
        str_format(call->job->arena,
                   "is given %.60s, which could be an option that writes or runs something", word);
    if (decides_command) {
        call_runs_code(call, RISK_UNKNOWN, reason);
        call->scope.exact_only = true;
        call->scope.altered = true;
    } else if (call->part.level == RISK_SAFE) {
        call_runs_code(call, RISK_CAUTION, reason);
    }
}

/* A word that becomes several takes the roles after its own too: `uniq *` writes its second. */
static void judge_spill(Call *call, const Pattern *pattern, size_t index, const ShellWord *word)
{
    for (size_t i = index + 1; i < pattern->roles.count && i <= pattern->repeated; i++) {
        const Role role = pattern->roles.items[i];
        if (role == ROLE_WRITE) {
            judge_word(call, role, word);
        } else if (role >= ROLE_COMMAND) {
            judge_doubt(call, word->text, true);
        }
    }
}

static void apply_operands(Call *call, const Reading *reading, Words operands)
{
    Arena *arena = call->job->arena;
    Pattern pattern = *reading->operands;
    if (pattern.roles.count > 1 && pattern.roles.items[0] == ROLE_ASSIGNMENT) {
        for (; operands.count && is_assignment(operands.items);
             operands = words_from(operands, 1)) {
            judge_word(call, ROLE_ASSIGNMENT, operands.items);
        }
        pattern.roles.items++;
        pattern.roles.count--;
        pattern.repeated = pattern.roles.count - 1;
    }
    for (size_t i = 0; i < operands.count; i++) {
        const Role role = role_at(&pattern, i, operands.count);
        strings_push(arena, &call->given, operands.items[i].text);
        judge_role(call, role, words_from(operands, i));
        if (role >= ROLE_MODULE) {
            return;
        }
        if (operands.items[i].may_split) {
            judge_spill(call, &pattern, i, &operands.items[i]);
        }
        if (role == ROLE_DATA && call->is_builtin && call->part.runs_code) {
            guess_setting(call, &operands.items[i]); /* an alias */
        }
    }
    /* The default stands for the repeated role, when no operand was left for that. */
    if (reading->default_operand && pattern.roles.count && operands.count < pattern.roles.count) {
        ShellWord *word = ARENA_NEW(arena, ShellWord);
        *word = shell_literal(arena, reading->default_operand);
        judge_word(call, pattern.roles.items[operands.count], word);
    }
    if (call->destination) {
        judge_destination(call, operands);
    }
}

static void build_stem(Call *call, const Options *options, const Reading *reading, Words arguments)
{
    size_t rest = 0;
    for (size_t i = 0; i < options->flags.count; i++) {
        const GivenFlag *given = &options->flags.items[i];
        if (names_module(given)) {
            judge_module(call, given);
            return;
        }
        if (given->flag->keep) {
            const ShellWord name = shell_literal(call->job->arena, given->name);
            call_keep_word(call, &name);
            add_canonical(call, (Words){given->values.items, given->values.count});
            add_canonical(call, words_from(arguments, given->next));
            return;
        }
    }
    for (size_t i = 0; (int)i < reading->stem && i < options->operands.count; i++) {
        call_keep_word(call, &options->operands.items[i]);
        rest = options->positions.items[i] + 1;
    }
    add_canonical(call, words_from(arguments, rest));
}

/* False when the entry itself is to take the operands. */
static bool enter_subcommand(Call *call, const Entry *entry, const Entry *inherited,
                             const Options *options)
{
    Arena *arena = call->job->arena;
    const Words operands = {options->operands.items, options->operands.count};
    const ShellWord *word = &operands.items[0];
    const char *name = word->text;
    const Entry *subcommand = NULL;
    if (word->kind == WORD_LITERAL) {
        subcommand = entry_table_find(call->job->analyser->catalogue->arena, &entry->subcommands,
                                      word->text, &name);
        if (!subcommand && entry->effect.operands.roles.count) {
            return false;
        }
    }
    Reading unused = {0};
    apply_flags(call, entry, options, &unused);
    if (options->doubt) {
        judge_doubt(call, options->doubt, true);
    }
    const ShellWord named = word->kind == WORD_LITERAL ? shell_literal(arena, name) : *word;
    call_keep_word(call, &named);
    strings_push(arena, &call->command, name);
    if (subcommand) {
        walk(call, subcommand, entry->style[STYLE_INHERIT] ? entry : inherited,
             words_from(operands, 1));
    } else {
        call_runs_code(call, RISK_UNKNOWN, "has a subcommand that is not in the catalogue");
        judge_unknown_arguments(call, words_from(operands, 1));
    }
    return true;
}

static bool only_informs(const Entry *entry, Words arguments)
{
    return arguments.count == 1 && arguments.items[0].kind == WORD_LITERAL &&
           strings_contain(&entry->info, arguments.items[0].text);
}

/* The string of env -S may be only the start of the command. */
static void guess_from_flags(Call *call, const Options *options, Words arguments)
{
    if (!call->command.count || !str_equal(call->command.items[0], "env")) {
        return;
    }
    for (size_t i = 0; i < options->flags.count; i++) {
        const GivenFlag *given = &options->flags.items[i];
        if (given->values.count && role_at(&given->flag->values, 0, 1) == ROLE_SHELL) {
            guess_split_string(call, given->values.items, words_from(arguments, given->next));
            return;
        }
    }
}

static void walk(Call *call, const Entry *entry, const Entry *inherited, Words arguments)
{
    if (only_informs(entry, arguments)) {
        call->only_informs = true;
        call_raise(call, RISK_SAFE, "only prints its help or version");
        add_canonical(call, arguments);
        return;
    }
    if (entry->style[STYLE_FIND]) {
        judge_find(call, arguments);
        add_canonical(call, arguments);
        return;
    }
    call->bundle = entry->bundle ? entry->bundle : call->bundle;
    const Options options = options_read(call, entry, inherited, arguments);
    if (entry->subcommands.exact.count && options.operands.count &&
        enter_subcommand(call, entry, inherited, &options)) {
        return;
    }
    const Case *choice = choose_case(call, entry, &options);
    const Effect *effect = choice ? &choice->effect : &entry->effect;
    Reading reading = {.choice = choice, .operands = &entry->effect.operands, .stem = STEM_UNSET};
    amend_reading(&reading, &entry->effect);
    amend_reading(&reading, effect);
    call->server = effect->server ? effect->server : entry->effect.server;
    call->is_runner |= entry->style[STYLE_RUNNER];
    /* Flags can change the directory that the effect's paths are relative to. The effect's reason
     * still comes first. */
    call_raise(call, effect->level, effect->reason ? effect->reason : default_reason(effect));
    apply_flags(call, entry, &options, &reading);
    apply_effect(call, effect);
    if (reading.operands_directory) {
        add_operands_directory(call, reading.operands_directory);
    }
    call->operands = (Words){options.operands.items, options.operands.count};
    apply_operands(call, &reading, call->operands);
    if (call->server) {
        judge_server(call);
    }
    build_stem(call, &options, &reading, arguments);
    guess_from_flags(call, &options, arguments);
    /* A shell that only reads its script, as with -n, takes no commands from its input. */
    if (entry->input != INPUT_SHELL || role_at(reading.operands, 0, 1) != ROLE_READ) {
        judge_input(call, entry->input);
    }

    const Pattern *operands = reading.operands;
    const bool wraps =
        (call->nested.count && !call->stands_alone) ||
        (operands->roles.count && operands->roles.items[operands->roles.count - 1] >= ROLE_COMMAND);
    if (options.doubt &&
        (wraps || entry->has_harmful_flags || (inherited && inherited->has_harmful_flags))) {
        judge_doubt(call, options.doubt, wraps);
    }
}

void judge_usage(Call *call, const Entry *entry, Words arguments)
{
    walk(call, entry, NULL, arguments);
    if (entry->style[STYLE_GIT] && !call->only_informs) {
        judge_git_repository(call);
    }
    if (call->bundle && call->bundle->add_needs && !call->only_informs) {
        call->bundle->add_needs(call);
    }
}
