# Shell builtins, shells, and programs that run another command.

"true false : exit return break continue shift wait times jobs dirs pwd umask ulimit":
  style: builtin no-flags
  reason: changes nothing outside the shell
  examples: {"true": safe, exit 1: safe}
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
type help compgen caller history:
  style: builtin
  switches: -a -t -p -P -f -c -v -d -s -m
  flags: {-C -F -W -w: {value: data, level: unknown, runs_code: true}}
  examples: {type ls: safe}
hash alias enable bind complete fc:
  style: builtin
  switches: -r
  cases: {count: 0, reason: only prints}
  level: unknown
  runs_code: true
  stem: none
  reason: changes what later commands run
  examples: {alias: safe, alias ls=rm: unknown, hash -p ./x ls: unknown}
disown fg bg: {style: builtin no-flags, reason: manages the shell's own jobs}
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
  switches: -e -u -x -v -l -f -a -b -h -m -p -t -B -C -E -H -P -T +e +u +x +v --login --noprofile --norc --posix --verbose
  flags:
    -c: {operands: shell-script}
    -s: {operands: argument}
    -n: {}
    -o -O +o +O: data
    -i: {runs_code: true, reason: runs start-up files}
    --rcfile --init-file: {value: read, runs_code: true}
  examples:
    bash -lc 'ls': safe
    sh -ec 'rm x': caution stem:rm
    bash -c 'sudo id': dangerous blocked
    bash build.sh: caution stem:bash,build.sh
    echo ls | sh: unknown
    bash -c "$x": unknown
fish csh tcsh: {operands: script argument, stdin: code, runs_code: true, stem: 1, flags: {-c: {value: code, last: true, stem: none}}}

env:
  operands: assignment command
  switches: -i -0 -v - --ignore-environment --null
  flags:
    -u --unset: data
    -C --chdir: directory
    -S --split-string: {value: shell, level: unknown, runs_code: true, reason: splits a string into a command}
  examples: {env: safe, env A=1 ls: safe, env PATH=. ls: caution, env -i rm x: caution}
timeout:
  operands: data command
  switches: -v --verbose --foreground --preserve-status
  flags: {-k --kill-after -s --signal: data}
  examples: {timeout 5 ls: safe, timeout -s KILL 5 make: caution stem:make, timeout --odd 5 ls: unknown}
nice: {operands: command, switches: -NUM, flags: {-n --adjustment: data}, examples: {nice -n 5 ls: safe}}
ionice: {operands: command, switches: -t, flags: {-c -n --class --classdata: data, -p -P -u: {value: data, level: dangerous}}}
nohup: {operands: command, examples: {nohup rm x: caution}}
setsid: {operands: command, switches: -c -f -w --ctty --fork --wait}
stdbuf: {operands: command, flags: {-i -o -e --input --output --error: data}}
busybox: command
time:
  operands: command
  switches: -p -v -a -q --verbose --portability --append --quiet
  flags: {-f --format: data, -o --output: write}
  examples: {/usr/bin/time -v ls: safe, /usr/bin/time -o t ls: caution write:t}
watch:
  operands: shell-words
  switches: -b -c -e -g -p -t -w --beep --color --errexit --chgexit --precise --no-title
  flags: {-n --interval: data, -d --differences: "data?", -x --exec: {operands: command}}
  examples: {watch -n 1 ls: safe, watch 'rm x': caution}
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
sudo doas pkexec run0:
  level: dangerous
  reason: takes another user's privileges
  info: none
  operands: assignment command
  switches: -E -H -n -S -i -s -k -b -v -l
  flags: {-u -g -p --user --group: data}
  examples: {sudo ls: dangerous blocked, /usr/bin/doas id: dangerous blocked}
