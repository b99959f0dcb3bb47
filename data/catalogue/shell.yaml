# Shell builtins, shells, and programs that run another command.

"true false : exit logout return break continue shift wait times dirs pwd umask ulimit":
  style: builtin no-flags
  reason: changes nothing outside the shell
  examples: {"true": safe, exit 1: safe}
jobs:
  style: builtin ordered
  reason: only prints
  switches: -l -n -p -r -s
  flags: {-x: {operands: command}}
  examples: {jobs -l: safe, jobs -x rm a: caution write:a}
echo: {style: builtin no-flags, reason: only prints, examples: {"echo 'rm -rf /'": safe, echo a > b: caution write:b}}
printf: {style: builtin no-flags, reason: only prints, examples: {"printf '%s' \"$x\"": safe}}
export unset local declare typeset readonly read getopts set shopt let unalias:
  style: builtin no-flags
  reason: only changes the shell's variables or options
  examples: {export A=1: safe, set -euo pipefail: safe, export PATH=.; ls: caution}
mapfile|readarray:
  style: builtin
  switches: -t
  flags: {-d -n -O -s -u -c: data, -C: {value: data, level: unknown, runs_code: true, reason: runs a callback}}
  examples: {mapfile -t a < b: safe, mapfile -C f a: unknown}
"test [ [[":
  style: builtin
  reason: only tests
  flags: {-e -f -d -s -r -w -x -L -h -p -S -b -c: list, -n -z -eq -ne -lt -le -gt -ge: data}
  examples: {test -f .env: safe, "[ -d /srv/x ]": safe read:/srv/x}
cd pushd popd:
  style: builtin
  operands: directory
  reason: changes directory
  examples: {cd src: safe, cd /srv/x: safe read:/srv/x, cd ~/.ssh: dangerous}
type help caller: {style: builtin no-flags, reason: only prints, examples: {type -a ls: safe}}
compgen:
  style: builtin
  reason: only prints
  switches: -a -b -c -d -e -f -g -j -k -s -u -v
  flags: {-A -G -P -S -X -o: data, -C -F -W -V: {value: data, level: unknown, runs_code: true, reason: can run commands to make its list}}
  examples: {compgen -c: safe, compgen -C ./a b: unknown}
history:
  style: builtin
  reason: only prints
  flags:
    -w -a: {operands: write, level: caution, reason: writes the history to a file}
    -r -n: {operands: read}
    -c -s -p: {level: caution, reason: changes the shell's history}
    -d: {value: data, level: caution, reason: changes the shell's history}
  examples: {history 10: safe, history -w: caution, history -a log: caution write:log, history -c: caution, history -r .env: dangerous}
alias:
  style: builtin
  switches: -p
  reason: only prints
  cases: {any: "*=*", level: unknown, runs_code: true, stem: none, reason: changes what later commands run}
  examples: {alias: safe, alias ll: safe, alias ls=rm: unknown, alias "$x": unknown}
hash:
  style: builtin
  switches: -r -l -t -d
  reason: only looks up programs
  flags: {-p: {value: data, level: unknown, runs_code: true, stem: none, reason: changes what later commands run}}
  cases: {any: "*=*", level: unknown, runs_code: true, stem: none, reason: changes what later commands run}
  examples: {hash -r: safe, hash git: safe, hash -p ./x ls: unknown}
enable bind complete compopt:
  style: builtin
  switches: -a -l -p -P -s -S -v -V
  cases: {count: 0, reason: only prints}
  level: unknown
  runs_code: true
  stem: none
  reason: changes what later commands or keys run
  examples: {bind -p: safe, enable -f ./a.so ls: unknown}
fc:
  style: builtin
  switches: -l -n -r -NUM
  cases: {with: -l, reason: only prints}
  level: unknown
  runs_code: true
  stem: none
  reason: runs an earlier command again
  examples: {fc -l: safe, fc: unknown, fc -s: unknown}
disown fg bg: {style: builtin no-flags, reason: manages the shell's own jobs, examples: {disown %1: safe}}
trap:
  style: builtin ordered
  operands: shell data
  switches: -l -p
  cases: [{first: "-", operands: data}, {count: 0-1, operands: data}]
  examples: {"trap 'rm x' EXIT": caution, trap - EXIT: safe}
source|.:
  style: builtin
  operands: script argument
  stdin: shell
  stem: 1
  examples: {". ./setup.sh": "caution stem:source,./setup.sh", source .env: dangerous}
eval: {style: builtin no-flags, operands: shell-words, examples: {eval ls: safe, eval "$x": unknown}}
command:
  style: builtin
  operands: command
  switches: -p
  flags: {-v -V: {operands: data}}
  examples: {command -v rm: safe, command rm x: caution}
builtin: {style: builtin, operands: command, examples: {builtin echo: safe}}
exec: {style: builtin, operands: command, switches: -c -l, flags: {-a: data}, examples: {exec rm x: caution}}
bash sh dash ash ksh zsh:
  operands: script argument
  stdin: shell
  stem: 1
  switches: -e -u -x -v -l -f -a -b -h -m -p -t -B -C -E -H -P -T +e +u +x +v +f +a +h +m +n +B +C +E +H --login --noprofile --norc --posix --verbose
  flags:
    -c: {operands: shell-script}
    -s: {operands: argument}
    -n: {}
    -o -O +o +O: data
    -i: {runs_code: true, reason: runs start-up files}
    --rcfile --init-file: {value: read, runs_code: true}
  cases: {with: -n, without: -c -i -s +n -o +o, count: 1+, operands: read data, reason: only checks syntax}
  examples:
    bash -lc 'ls': safe
    bash -n a.sh: safe
    bash -n +n a.sh: caution
    sh -n +en a.sh: caution
    bash -n *: caution
    bash -n *.sh: safe
    sh -n +t a.sh: caution
    zsh -n -o exec a.sh: caution
    bash -n +n -c 'rm a': caution write:a
    bash +eu -c ls: safe
    sh -ec 'rm x': caution stem:rm
    bash -c 'sudo id': dangerous blocked
    bash build.sh: caution stem:bash,build.sh
    echo ls | sh: unknown
    bash -c "$x": unknown
fish csh tcsh nu pwsh:
  operands: script argument
  stdin: code
  runs_code: true
  stem: 1
  flags: {-c: {value: code, last: true, stem: none}}
  examples: {csh -c ls: caution, fish a.fish: caution}
env:
  operands: assignment command
  switches: -i -0 -v - --ignore-environment --null
  flags:
    -u --unset: data
    -C --chdir: directory
    -S --split-string: {value: shell, level: unknown, runs_code: true, reason: splits a string into a command}
  examples:
    env: safe
    env A=1 ls: safe
    env PATH=. ls: caution
    env -i rm x: caution
    env -S'rm -rf' /: dangerous blocked
    env -S rm -rf /: dangerous blocked
    env --split-string='-i A=1 rm\_-rf' /: dangerous blocked
    env -S'ls -l' /: unknown
xargs:
  operands: xargs
  switches: -0 -r -t -p -x -o --null --no-run-if-empty --verbose --interactive --exit --open-tty
  flags:
    -I -J: placeholder
    -i --replace: {value: "placeholder?", implies: {placeholder: "{}"}}
    -n -L -P -s -d -E --max-args --max-procs --max-chars --delimiter: data
    -l -e --max-lines --eof: data?
    -a --arg-file: read
  examples:
    ls | xargs grep x: safe
    ls | xargs rm: caution
    ls | xargs sed -n 1p: caution
    ls | xargs -I{} sh -c 'echo {}': unknown
    ls | xargs env: unknown
