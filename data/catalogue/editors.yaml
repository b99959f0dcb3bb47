# Editors, pagers and manuals. Whatever can write or start a shell from its prompt is never Safe.

less more most pg zless zmore bzless bzmore xzless:
  operands: read
  level: caution
  reason: is a pager, which can save files and run commands
  flags: {-o -O --log-file --LOG-FILE: write, -p -x -P -b -h -j -y -z: data, -k --lesskey-file --lesskey-src: {value: read, runs_code: true}}
  cases: {any: "+*[!0-9GFg]*", runs_code: true, stem: none, reason: is given pager commands to run}
  examples: {less -N a: caution read:a, ls | less -o log: caution write:log, less .env: dangerous}
vi|vim|nvim|view|vimdiff|ex|gvim:
  operands: write
  runs_code: true
  reason: is an editor, which can write files and run commands
  flags: {-c --cmd: code, -u -S: key, -i -T -t: data, -w -W: write}
  examples: {vim a: caution write:a, vim -c q a: caution, vi ~/.bashrc: dangerous}
nano pico ed red joe micro hx kak mcedit gedit kate hexedit editor sensible-editor:
  operands: write
  runs_code: true
  reason: is an editor, which can write files and run commands
  examples: {ed -s a: caution write:a}
emacs emacsclient:
  style: words
  operands: write
  runs_code: true
  reason: is an editor, which can write files and run commands
  flags: {--eval -e -f --funcall: code, -l --load --script: key}
  examples: {emacs -nw a: caution write:a}
bat|batcat:
  operands: read
  switches: -p -n -A -P -f -u -L --plain --number --show-all --no-pager --list-languages --list-themes
  flags:
    -l -r -H --language --line-range --highlight-line --style --theme --color --wrap --tabs --decorations: data
    --paging: {value: data, except: never, level: caution, reason: starts a pager}
    --pager: {value: shell, runs_code: true}
    --generate-config-file: {level: caution, implies: {write: ~/.config/bat}}
  cases: {first: cache, level: caution, reason: rebuilds its cache, implies: {write: ~/.cache/bat}}
  examples: {bat -p --paging=never a: safe read:a, bat --pager 'rm b' a: caution write:b, bat cache --build: caution}
man:
  reason: only shows a manual
  operands: argument
  switches: -a -f -k -K -w -W -i -I --all --where --path --whatis --apropos
  flags:
    -s -S -L -M --sections --locale --manpath: data
    -l --local-file: {operands: read}
    -P --pager: {value: shell, runs_code: true}
    -H --html -C --config-file: {value: "data?", level: unknown, runs_code: true, reason: chooses which programs show the manual}
  examples: {man 3 printf: safe, man -P 'rm a' ls: caution write:a, man -Hx ls: unknown}
apropos whatis manpath: {reason: only prints, examples: {apropos copy: safe}}
info:
  level: caution
  reason: is a manual reader that can save files
  flags: {-o --output --dribble: write, -f --file: argument}
  examples: {info ls: caution, info -o a ls: caution write:a}
fzf: {runs_code: true, reason: is a picker whose keys can run commands, flags: {--preview: shell}, examples: {ls | fzf: caution}}
