# Variables that change which code a program runs, or which files it takes orders from. A command
# that runs with one set is never Safe, and no wildcard grant stands for it. Names are globs.
every_program: [
  PATH, "LD_*", "DYLD_*", GCONV_PATH, GLIBC_TUNABLES, LOCPATH, NLSPATH, POSIXLY_CORRECT,
]
some_programs: [
  HOME, "XDG_CONFIG_*", ENV, "BASH_*", BASHOPTS, SHELLOPTS, PS4, PROMPT_COMMAND, ZDOTDIR, SHELL,
  "*_PROXY", "*_proxy", OPENSSL_CONF, OPENSSL_ENGINES, OPENSSL_MODULES, KUBECONFIG, "NPM_CONFIG_*",
  PYTHONWARNINGS, PYTHONPLATLIBDIR, "LUA_*", "GEM_*", PHPRC, PHP_INI_SCAN_DIR, "RUSTUP_*", GOROOT,
  GOTOOLCHAIN, JAVA_HOME, CARGO_HOME, GNUPGHOME, ZIPOPT, UNZIP, XZ_DEFAULTS,
  "*PAGER", "*EDITOR", VISUAL, BROWSER, "LESS*", "MAN*", "*ASKPASS", "*_COMMAND", "*_OPTIONS",
  "*_OPTS", "*_ADDOPTS", "*_CONFIG", "*_CONFIG_*", "*_WRAPPER", "*_RSH", "GIT_*", GZIP, BZIP2,
  XZ_OPT, TAPE, MAGIC, "AWK*", CURL_HOME, WGETRC, SSLKEYLOGFILE, CC, CXX, CPP, LD, AR, MAKEFILES,
  MAKEFLAGS, PYTHONPATH, PYTHONHOME, PYTHONSTARTUP, PYTHONINSPECT, PYTHONBREAKPOINT,
  PYTHONUSERBASE, PYTEST_PLUGINS, NODE_PATH, "npm_config_*", "PERL*", "RUBY*", CLASSPATH, RUSTC,
  RUSTDOC, "CARGO_*_RUNNER", "CARGO_*_LINKER", GOFLAGS,
]

# Programs that heed only a few of `some_programs`, unless they run code or write a repository.
self_contained:
  - programs: [ls, cat, head, tail, wc, cut, tr, sort, uniq, nl, tac, rev, paste, comm, cmp, diff,
               sed, find, stat, du, df, date, sleep, seq, basename, dirname, realpath, readlink, tee,
               mkdir, rmdir, rm, cp, mv, ln, touch, chmod, mktemp, od, xxd, md5sum, sha256sum, uname,
               id, whoami, nproc, printenv, env, timeout, nice, nohup, time, xargs, stdbuf, setsid]
  - {programs: [grep, rg, jq], heed: [HOME, GREP_OPTIONS, "RIPGREP_*"]}
  - {programs: [awk], heed: ["AWK*"]}
  - programs: [bash, sh, dash]
    heed: [HOME, ENV, "BASH*", SHELLOPTS, PS4, PROMPT_COMMAND, SHELL]
  - programs: [git]
    heed: [HOME, "XDG_CONFIG_*", ENV, "BASH*", SHELLOPTS, PS4, SHELL, "GIT_*", "*PAGER", "*EDITOR",
           VISUAL, BROWSER, "LESS*", "MAN*", "*ASKPASS", "PERL*", GNUPGHOME, "OPENSSL_*", "*_PROXY",
           "*_proxy"]

# These add nothing to a command that runs project code anyway, without the network.
module_paths: [PYTHONPATH, NODE_PATH, CLASSPATH, PERL5LIB, RUBYLIB]

# Exceptions, as globs for NAME=value.
harmless: [
  "*PAGER=cat", "*PAGER=", "*EDITOR=true", "*EDITOR=:", "GIT_AUTHOR_*", "GIT_COMMITTER_*",
  "GIT_TERMINAL_PROMPT=*", "GIT_OPTIONAL_LOCKS=*", "GIT_CONFIG_NOSYSTEM=*", "GIT_MERGE_AUTOEDIT=*",
  "GIT_CONFIG_GLOBAL=/dev/null", "MANWIDTH=*", "NO_PROXY=*", "no_proxy=*",
]
