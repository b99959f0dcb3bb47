/* A catalogue entry, compiled from its YAML (docs/catalogue.md). Private to engine/risk.
 * Everything here lives in the catalogue's arena and borrows from its documents. */
#pragma once

#include "engine/formats/doc.h"
#include "engine/risk/analysis.h"

/* What a word is to its program. In the order of ROLE_NAMES. */
typedef enum {
    ROLE_DATA,
    ROLE_ARGUMENT,
    ROLE_LIST,
    ROLE_READ,
    ROLE_KEY,
    ROLE_AT_FILE,
    ROLE_DIRECTORY,
    ROLE_VARIABLE,
    ROLE_SOURCE,
    ROLE_PLACEHOLDER,
    ROLE_ASSIGNMENT,
    ROLE_GIT_BRANCH,
    ROLE_GIT_START,
    ROLE_WRITE, /* from here on, a flag that takes one can do harm */
    ROLE_CHANGE,
    ROLE_REMOVE,
    ROLE_MOVE,
    ROLE_INTO,
    ROLE_TARGET,
    ROLE_URL,
    ROLE_HOST,
    ROLE_SERVER,
    ROLE_CONNECTION,
    ROLE_PORT,
    ROLE_SOCKET,
    ROLE_LISTEN,
    ROLE_GIT_REMOTE,
    ROLE_GIT_NEW,
    ROLE_CODE,
    ROLE_SQL,
    ROLE_SED,
    ROLE_AWK,
    ROLE_SHELL,
    ROLE_SCRIPT, /* from here on, it ends the flags */
    ROLE_MODULE, /* from here on, it takes all the remaining words */
    ROLE_COMMAND,
    ROLE_XARGS,
    ROLE_SHELL_WORDS,
    ROLE_SHELL_SCRIPT,
} Role;

typedef struct {
    VECTOR(Role) roles; /* empty when not given */
    size_t repeated;    /* the role that takes the operands left over */
    bool optional;      /* for a flag: its value counts only when attached */
} Pattern;

typedef struct {
    Role role;
    const char *text;
} ImpliedWord;

typedef VECTOR(ImpliedWord) ImpliedWords;

/* Where a client finds its server when its words do not say. Each may be NULL or empty. */
typedef struct {
    const char *host;
    const char *port;
    Strings sockets;         /* PORT in one stands for the port */
    const char *socket_host; /* the name that means the socket */
    ImpliedWords variables;  /* their names, by the role of their values */
} Server;

enum { STEM_UNSET = -2, STEM_NONE = -1 };

/* What an entry, one of its cases or a flag does. */
typedef struct {
    RiskLevel level;
    const char *reason; /* NULL for a default one */
    bool runs_code;
    bool writes_workspace;
    bool wipes;           /* it is Dangerous through any runner */
    const Server *server; /* or NULL */
    Strings git;          /* what it writes in the git directory */
    Strings hosts;        /* "all" when they are not known */
    ImpliedWords implied; /* words that it acts on without being given them */
    Pattern operands;
    const char *default_operand;
    int stem; /* operands that a wildcard grant keeps */
} Effect;

typedef struct {
    Effect effect;
    Pattern values;
    Strings only; /* globs for the value, which decide whether the effect applies */
    Strings except;
    bool last; /* no flag follows it */
    bool keep; /* it belongs to the stem */
} Flag;

typedef struct {
    const char *name;
    const Flag *flag;
} FlagName;

/* In one case, a flag's value has another role than usual. */
typedef struct {
    Strings flags;
    Pattern values;
} Recast;

typedef struct {
    Effect effect;
    VECTOR(Recast) recasts;
    Strings with;
    Strings without;
    Strings first;
    Strings any;
    Strings input;
    size_t least; /* operands */
    size_t most;
} Case;

typedef struct Entry Entry;
typedef struct ImpliedNeeds ImpliedNeeds;

typedef struct {
    const DocNode *node;
    Entry *entry; /* NULL until it is first used */
} EntrySlot;

typedef struct {
    const char *spelling;
    const char *name;
    EntrySlot *slot;
} EntryName;

typedef struct {
    VECTOR(EntryName) exact;
    VECTOR(EntryName) globs;
} EntryTable;

typedef enum {
    STYLE_ORDERED,
    STYLE_WORDS,
    STYLE_BUNDLED,
    STYLE_NO_FLAGS,
    STYLE_INHERIT,
    STYLE_BUILTIN,
    STYLE_ANY_PATH,
    STYLE_RUNNER,
    STYLE_FIND,
    STYLE_GIT,
    STYLE_COUNT,
} Style;

typedef enum { INPUT_DATA, INPUT_CODE, INPUT_SQL, INPUT_SHELL } Input;

struct Entry {
    Effect effect;
    bool style[STYLE_COUNT];
    Input input;
    Strings info; /* words that, alone, only print something */
    VECTOR(FlagName) flags;
    VECTOR(Case) cases;
    EntryTable subcommands;
    const ImpliedNeeds *bundle; /* NULL to keep that of the enclosing command */
    bool has_harmful_flags;
};

/* Compiles one entry, but not yet its subcommands. Fails with the file, line and key. */
Entry *entry_compile(Arena *arena, const DocNode *node, Error *error) MUST_CHECK;

/* Adds the names of a map of entries. Earlier names win. */
void entry_table_add(Arena *arena, EntryTable *table, const DocNode *map);
/* The same for only those entries whose key holds `text`. */
void entry_table_add_holding(Arena *arena, EntryTable *table, const DocNode *map, const char *text);

/* Compiles every entry and subcommand, and fails on a name that is there twice. */
bool entry_table_check(Arena *arena, const EntryTable *table, Error *error) MUST_CHECK;

/* The entry for a spelling, compiled into `arena` on first use, and its name. NULL if none. */
const Entry *entry_table_find(Arena *arena, const EntryTable *table, const char *spelling,
                              const char **name);

const Flag *entry_flag(const Entry *entry, const char *name);

/* Appends the space-separated words of a scalar, or of a list of them. */
bool entry_read_words(Arena *arena, const DocNode *node, Strings *words, Error *error) MUST_CHECK;

/* True when `text` matches one of the fnmatch patterns. */
bool globs_match(const Strings *globs, const char *text);
