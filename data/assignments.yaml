# Variables that change which code a program runs, or which files it takes orders from. A command
# that runs with one set is never Safe, and no wildcard grant stands for it. Names are globs.
changes_code: [
  PATH, "LD_*", "DYLD_*", GCONV_PATH, GLIBC_TUNABLES, LOCPATH, NLSPATH, HOME, "XDG_CONFIG_*",
  ENV, "BASH_*", BASHOPTS, SHELLOPTS, PS4, PROMPT_COMMAND, ZDOTDIR, SHELL, POSIXLY_CORRECT,
  "*PAGER", "*EDITOR", VISUAL, BROWSER, "LESS*", "MAN*", "*ASKPASS", "*_COMMAND", "*_OPTIONS",
  "*_OPTS", "*_ADDOPTS", "*_CONFIG", "*_CONFIG_*", "*_WRAPPER", "*_RSH", "GIT_*", GZIP, BZIP2,
  XZ_OPT, TAPE, MAGIC, "AWK*", CURL_HOME, WGETRC, SSLKEYLOGFILE, CC, CXX, CPP, LD, AR, MAKEFILES,
  MAKEFLAGS, PYTHONPATH, PYTHONHOME, PYTHONSTARTUP, PYTHONINSPECT, PYTHONBREAKPOINT,
  PYTHONUSERBASE, PYTEST_PLUGINS, NODE_PATH, "npm_config_*", "PERL*", "RUBY*", CLASSPATH, RUSTC,
  RUSTDOC, "CARGO_*_RUNNER", "CARGO_*_LINKER", GOFLAGS,
]

# Exceptions, as globs for NAME=value.
harmless: [
  "*PAGER=cat", "*PAGER=", "*EDITOR=true", "*EDITOR=:", "GIT_AUTHOR_*", "GIT_COMMITTER_*",
  "GIT_TERMINAL_PROMPT=*", "GIT_OPTIONAL_LOCKS=*", "GIT_CONFIG_NOSYSTEM=*", "GIT_MERGE_AUTOEDIT=*",
  "GIT_CONFIG_GLOBAL=/dev/null", "MANWIDTH=*",
]
