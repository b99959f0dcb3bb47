# Programs that run another command.

timeout|gtimeout:
  operands: data command
  switches: -v --verbose --foreground --preserve-status
  flags: {-k --kill-after -s --signal: data}
  examples: {timeout 5 ls: safe, timeout -s KILL 5 make: caution stem:make, timeout --odd 5 ls: unknown}
nice: {operands: command, switches: -NUM, flags: {-n --adjustment: data}, examples: {nice -n 5 ls: safe}}
ionice:
  operands: command
  switches: -t --ignore
  flags: {-c -n --class --classdata: data, -p -P -u --pid --pgid --uid: {value: data, operands: data, level: dangerous, reason: changes the priority of other processes}}
  examples: {ionice -c 3 ls: safe, ionice -c 3 -p 1: dangerous}
taskset chrt:
  operands: data command
  switches: -a -c -b -f -i -o -r -v --cpu-list --batch --fifo --idle --other --rr
  flags: {-p --pid: {operands: data}}
  cases: {with: -p --pid, count: 2+, level: dangerous, reason: changes how another process is scheduled}
  examples: {taskset -c 0 ls: safe, taskset 1 rm a: caution write:a, taskset -p 1: safe, taskset -p 3 1: dangerous}
prlimit:
  operands: command
  flags:
    --as --core --cpu --data --fsize --memlock --nofile --nproc --rss --stack: data?
    -p --pid: {value: data, level: dangerous, reason: can change the limits of another process}
  examples: {prlimit --nofile=64 ls: safe, prlimit -p 1 --nofile=1: dangerous}
numactl: {operands: command, switches: -H -s -l --hardware --show --localalloc, flags: {-C -N -m -i --physcpubind --cpunodebind --membind --interleave: data}, examples: {numactl -H: safe, numactl -N 0 rm a: caution}}
nohup: {operands: command, examples: {nohup rm x: caution}}
setsid: {operands: command, switches: -c -f -w --ctty --fork --wait, examples: {setsid -w ls: safe, setsid rm a: caution}}
stdbuf: {operands: command, flags: {-i -o -e --input --output --error: data}, examples: {stdbuf -oL grep x a: safe, stdbuf -o0 rm a: caution}}
busybox toybox: {operands: command, info: --help --list, examples: {busybox ls: safe, busybox rm a: caution, busybox --install: unknown}}
unbuffer chronic ifne linux32 linux64: {operands: command, switches: -p -n -e -v, examples: {unbuffer ls: safe, chronic rm a: caution write:a}}
caffeinate: {operands: command, switches: -d -i -m -s -u, flags: {-t -w: data}, examples: {caffeinate -i ls: safe, caffeinate rm a: caution}}
arch: {style: words, operands: command, switches: -arm64 -x86_64, examples: {arch: safe, arch -x86_64 rm a: caution}}
time|gtime:
  operands: command
  switches: -p -v -a -q -l --verbose --portability --append --quiet
  flags: {-f --format: data, -o --output: write}
  examples: {/usr/bin/time -v ls: safe, /usr/bin/time -o t ls: caution write:t}
watch:
  operands: shell-words
  switches: -b -c -e -g -p -t -w --beep --color --errexit --chgexit --precise --no-title
  flags: {-n --interval: data, -d --differences: "data?", -x --exec: {operands: command}}
  examples: {watch -n 1 ls: safe, watch 'rm x': caution}
flock:
  operands: write command
  switches: -s -x -e -n -u -o -F --shared --exclusive --nonblock --nb --unlock --close --no-fork --verbose
  flags: {-w -E --timeout --wait --conflict-exit-code: data}
  cases:
    - {count: 1, first: "[0-9] [0-9][0-9] [0-9][0-9][0-9]", operands: data, reason: only locks an open file}
    - {count: 3, any: -c --command, operands: write argument shell, level: caution, reason: creates a lock file}
  examples: {flock -n 9: safe, flock lock ls: caution write:lock, flock lock -c 'sudo id': dangerous blocked, flock lock sudo id: dangerous blocked}
script:
  operands: write command
  level: unknown
  runs_code: true
  reason: starts a shell and records it
  switches: -a -e -f -q --append --return --flush --quiet
  flags: {-c --command: shell, -O -I -B -T --log-out --log-in --log-io --log-timing: write}
  cases: {with: -c --command, writes_workspace: true, reason: records a command's output}
  examples: {script: unknown, script -qc 'rm a' /dev/null: caution write:a, script -c 'sudo id': dangerous blocked}
parallel sem:
  operands: shell-words
  level: unknown
  runs_code: true
  stem: none
  reason: builds shell commands from its input
  switches: -0 -k -m -X -q -u -v -r --null --keep-order --pipe --bar --eta --progress --tag --will-cite --no-notice --gnu --line-buffer --dry-run --xargs
  flags: {-j -P -n -N -L -I -d --jobs --max-args --colsep --delimiter --block --halt --timeout: data, -a --arg-file: read, --joblog --results: write, -S --sshlogin: host}
  examples: {ls | parallel gzip: unknown, ls | parallel -j 2 sudo rm: dangerous blocked}
entr: {operands: command, switches: -a -c -d -n -p -r -z, flags: {-s: {operands: shell}}, examples: {ls | entr -r rm a: caution write:a, ls | entr -s 'sudo id': dangerous blocked}}
strace ltrace:
  operands: command
  switches: -f -c -C -t -T -r -v -x -y -q -i -k -z -Z -S --follow-forks --summary-only
  flags:
    -s -a -P --trace --string-limit: data
    -e: {value: data, only: "*inject* *fault*", runs_code: true, reason: changes what a program's system calls do}
    -o --output: {value: write, only: "[|!]*", level: unknown, runs_code: true, reason: pipes its trace to a command}
    -E --env: assignment
    -p --attach: {value: data, level: dangerous, reason: reads the memory of another process}
  examples: {strace -f -e trace=file ls: safe, strace -o log ls: caution write:log, strace -o '|sh' ls: unknown, strace -p 1: dangerous}
rlwrap xvfb-run dbus-run-session proxychains proxychains4 torsocks eatmydata fakeroot:
  operands: command
  runs_code: true
  reason: runs a command with helpers of its own
  switches: -a -q --auto-servernum
  examples: {xvfb-run -a ls: caution, fakeroot sudo id: dangerous blocked}
faketime: {operands: data command, switches: -f -m, runs_code: true, reason: runs a command with a false clock, examples: {faketime now rm a: caution write:a}}
sshpass: {operands: command, switches: -e -v, flags: {-p -P -d: data, -f: key}, examples: {sshpass -e ssh example.test: dangerous}}
chroot:
  operands: list command
  level: dangerous
  reason: runs a command under another root directory
  flags: {--userspec --groups: data}
  examples: {chroot /srv/x ls: dangerous, chroot / sudo id: dangerous blocked}
unshare nsenter setpriv systemd-run runcon capsh firejail bwrap systemd-nspawn sg newgrp:
  operands: command
  level: dangerous
  runs_code: true
  stem: none
  reason: runs a command with other privileges or another view of the system
  examples: {unshare -r ls: dangerous, unshare -r sudo id: dangerous blocked}
expect: {operands: script argument, stdin: code, runs_code: true, stem: 1, flags: {-c: code, -f: script}, examples: {expect a.exp: caution}}
run-parts: {operands: read, level: unknown, runs_code: true, stem: 1, reason: runs every program in a directory, examples: {run-parts hooks: unknown}}
screen:
  style: words ordered
  level: unknown
  runs_code: true
  stem: none
  reason: runs commands in a terminal session that outlives this one
  info: -v --version --help
  operands: command
  switches: -ls -list -d -m -dm -r -x -R -D -L
  flags: {-S -dmS -p -t: data, -X: {operands: data}, -c: key}
  cases: {with: -ls -list, without: -X -d -m -dm -dmS -r -x -R -D -L -c, operands: data, reason: only lists sessions}
  examples: {screen -ls: safe, screen -dmS a ls: unknown, screen -dm sudo id: dangerous blocked}
tmux:
  level: unknown
  runs_code: true
  stem: none
  reason: runs commands in a terminal session that outlives this one
  info: -V
  operands: argument
  flags: {-L: data, -S: socket, -f: {value: key, runs_code: true}, -c: shell}
  cases: {count: 1, first: ls list-sessions list-windows list-panes list-clients, without: -c -f, reason: only lists sessions}
  examples: {tmux ls: safe, tmux new -d ls: unknown, tmux ls \; kill-server: unknown, "tmux ls -F '#(id)'": unknown}
sudo|sudo-rs doas pkexec run0:
  level: dangerous
  reason: takes another user's privileges
  info: none
  operands: assignment command
  switches: -E -H -n -S -i -s -k -b -v -l
  flags: {-u -g -p --user --group: data}
  examples: {sudo ls: dangerous blocked, /usr/bin/doas id: dangerous blocked}
su sudoedit runuser gosu su-exec ksu dzdo: {level: dangerous, reason: takes another user's privileges, info: none, examples: {su -c id: dangerous blocked, gosu root id: dangerous blocked}}
