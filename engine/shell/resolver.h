/* Shared by the files of the resolver, which walks a syntax tree as bash would run it.
 *
 * It carries a Flow: what is certain about the shell at one point. Where paths meet, their flows
 * are merged, and whatever differs becomes unknown. A flow points only to immutable data, so it is
 * saved and restored by assignment. Two budgets keep the work linear in the text. */
#pragma once

#include "engine/base/text.h"
#include "engine/shell/tree.h"
#include "engine/shell/value.h"

typedef struct Definition Definition;

/* A variable or a function that the line has touched. */
typedef struct {
    const char *name;
    Value value;
    bool is_function;
    Definition *definition; /* NULL if it could be one of several */
    bool perhaps;           /* not on every path */
    bool exported;
    bool array;
    bool associative;
    bool integer;  /* what is assigned to it is evaluated */
    bool filtered; /* it may not take the value that is assigned: read-only, or changing case */
} Binding;

typedef struct {
    size_t count;
    const Binding *items[];
} Bindings;

typedef struct {
    Strings paths;
    bool unknown;
} Whereabouts;

typedef struct PushedDirectory {
    const Whereabouts *where;
    const struct PushedDirectory *below;
} PushedDirectory;

typedef struct {
    const Bindings *bindings;
    const Whereabouts *where;
    const Whereabouts *previous;   /* this and the next two are NULL when unknown */
    const PushedDirectory *pushed; /* by pushd */
    const Values *parameters;      /* from $1 */
    bool reachable;
    bool forgotten; /* variables without a binding may have changed too */
    bool exports_all;
    bool globs_differ; /* an option has changed what globs match */
} Flow;

typedef struct {
    Flow success;
    Flow failure;
} Exits;

struct Definition {
    const Node *node;
    Flow flow; /* where it was defined */
    bool called;
    bool running;
    bool walked_blind;
};

typedef struct Loop {
    Flow broken;
    Flow continued;
    struct Loop *outer;
} Loop;

typedef struct {
    Flow returned;
    Strings locals;
} Call;

/* A >( ) that waits to learn which commands write into it. */
typedef struct {
    const Node *body;
    Flow flow;
} Reader;

typedef struct {
    Arena *arena;
    const ShellContext *context;
    ShellScript script;
    Flow flow;
    Flow abandoned; /* where a failed expansion could have left the current line */
    Loop *loop;
    Call *call;
    const char *function;
    size_t call_depth;
    bool forks;
    ShellIndexes input;
    ShellIndexes *output; /* collects the commands that write to the current stdout */
    VECTOR(Reader) readers;
    VECTOR(Definition *) definitions;
    size_t most_commands; /* that the script ever held: a loop's first passes are dropped */
    bool hidden_calls;    /* functions could be called where that cannot be seen */
    bool lost;            /* nothing about variables or directories is certain any more */
    bool has_aliases;
    size_t detail_left;
    size_t upkeep_left;
} Resolver;

/* budget.c. Costs are roughly bytes of memory. Detail is optional: without it a word is computed.
 * Upkeep is not: without it the resolver gives up. */
bool afford_detail(Resolver *resolver, size_t cost);
bool afford_upkeep(Resolver *resolver, size_t cost);
size_t cost_of_repeating(Span span);
void resolver_set_budgets(Resolver *resolver, size_t text_length);
void resolver_set_opaque(Resolver *resolver, const char *reason);
void resolver_give_up(Resolver *resolver, const char *reason); /* opaque and lost */

/* Appends to a list that is not shared. */
void resolver_add_sources(Resolver *resolver, ShellIndexes *list, const ShellIndexes *more);

/* flow.c */
const Binding *flow_find(const Flow *flow, const char *name, bool is_function);
void flow_bind(Resolver *resolver, const Binding *binding);
void flow_unbind(Resolver *resolver, const char *name); /* a variable */
Flow flow_merge(Resolver *resolver, const Flow *left, const Flow *right);
bool flow_same(const Flow *left, const Flow *right); /* for a flow and a merge into it */
Flow flow_unreachable(const Flow *flow);
Exits flow_exits(const Resolver *resolver); /* the current flow, either way */
void flow_continue(Resolver *resolver, Exits exits);
void flow_forget_values(Resolver *resolver);
void flow_after_unseen_code(Resolver *resolver);
void flow_may_abandon_line(Resolver *resolver);

/* variable.c */
Value variable_peek(Resolver *resolver, const char *name);
Value variable_read(Resolver *resolver, const char *name); /* and lists it if it was not set */
bool variable_may_be_set(const Resolver *resolver, const char *name);
Binding variable_binding(Resolver *resolver, const char *name); /* a copy to change and bind */
void variable_assign(Resolver *resolver, const char *name, Value value);
void variable_assign_perhaps(Resolver *resolver, const char *name, Value value);
void variable_assign_array(Resolver *resolver, const char *name, Value value);
void variable_list_inherited(Resolver *resolver, ShellAssignments *assignments);
bool variable_splits_at_blanks(const Resolver *resolver); /* IFS is as bash starts with it */

/* The variable in a builtin's argument such as x or a[1]. NULL, and opaque, if it is computed. */
const char *variable_named_by(Resolver *resolver, const char *text_or_null);

/* directory.c. `words` starts at the builtin's name. */
Exits directory_change(Resolver *resolver, const Values *words);
const Whereabouts *directory_merge(Resolver *resolver, const Whereabouts *left,
                                   const Whereabouts *right);
const Whereabouts *directory_or_elsewhere(Resolver *resolver, const Whereabouts *where);
Value directory_value(Resolver *resolver, const Whereabouts *where_or_null);

/* expand.c */
void expand_words(Resolver *resolver, const Word *word, Values *fields); /* appends one word's */
Value expand_text(Resolver *resolver, const Word *word); /* no braces, splitting or globs */
Value expand_assigned(Resolver *resolver, const Assignment *assignment);

/* braces.c. False when there would be too many words to list. */
typedef VECTOR(const Piece *) Alternatives;
bool braces_expand(Resolver *resolver, const Word *word, Alternatives *alternatives);
bool braces_only_count(const Word *word); /* the whole word is like {1..5000} */

/* arithmetic.c. `certainly` is false where the expression might not be evaluated at all. */
ShellIndexes arithmetic_evaluate(Resolver *resolver, const Word *expression, bool certainly);
void arithmetic_evaluate_text(Resolver *resolver, const char *text, bool certainly);
void arithmetic_evaluate_value(Resolver *resolver, const Value *value);
void arithmetic_subscript(Resolver *resolver, const char *array, const Word *subscript);

/* substitution.c: walks the commands and says what they print. */
Value substitution_output(Resolver *resolver, const Node *body);

/* builtin.c: the effect of a command on the shell itself. */
Exits builtin_apply(Resolver *resolver, const Values *words);

/* builtin_variables.c and builtin_options.c. `words` starts at the builtin's name. */
void builtin_declare(Resolver *resolver, const Values *words);
void builtin_read(Resolver *resolver, const Values *words); /* and mapfile */
void builtin_getopts(Resolver *resolver, const Values *words);
void builtin_printf(Resolver *resolver, const Values *words);
void builtin_wait(Resolver *resolver, const Values *words);
void builtin_unset(Resolver *resolver, const Values *words);
void builtin_let(Resolver *resolver, const Values *words);
void builtin_test(Resolver *resolver, const Values *words);
void builtin_set(Resolver *resolver, const Values *words);
void builtin_shift(Resolver *resolver, const Values *words);
void builtin_shopt(Resolver *resolver, const Values *words);
void builtin_trap(Resolver *resolver, const Values *words);

/* walk.c. Each walk starts from the resolver's flow. */
Exits walk_node(Resolver *resolver, const Node *node);
void walk_subshell(Resolver *resolver, const Node *body, ShellIndexes *output);

/* walk_simple.c */
Exits walk_simple(Resolver *resolver, const Node *node);

/* Lists the redirections of a compound command, and points the resolver's input at them. */
void walk_redirections(Resolver *resolver, const Node *node);

/* walk_loop.c */
Exits walk_loop(Resolver *resolver, const Node *node);

/* walk_function.c */
void walk_definition(Resolver *resolver, const Node *node);
Exits walk_call(Resolver *resolver, const Binding *function, const Values *words);
void walk_unseen_calls(Resolver *resolver);
