# The machine, its processes, and Bailiff itself.

whoami id groups uname arch nproc tty uptime free ps pgrep pidof which whereis locale getconf logname who clear tput:
  reason: only prints
  examples: {uname -a: safe, ps aux: safe}
printenv: {operands: variable, reason: only prints}
stty: {reason: only sets up the terminal, style: no-flags}
date:
  switches: -u -R --utc --rfc-email
  flags:
    -d --date --rfc-3339: data
    -I --iso-8601: data?
    -r --reference: list
    -f --file: read
    -s --set: {value: data, level: dangerous, reason: sets the clock}
  cases: {first: "[0-9]*", level: dangerous, reason: sets the clock}
  examples: {date +%F: safe, date -s now: dangerous, date 01010000: dangerous}
hostname:
  switches: -f -s -d -i -I
  cases: {count: 1+, level: dangerous, reason: renames the machine}
  examples: {hostname: safe, hostname x: dangerous}
kill pkill killall:
  level: dangerous
  reason: signals processes
  switches: -l -L
  cases: {with: -l -L, count: 0, reason: only prints}
  examples: {kill -9 1: dangerous, kill -l: safe}
su sudoedit runuser: {level: dangerous, reason: takes another user's privileges, info: none, examples: {su -c id: dangerous blocked}}
mkfs|mkfs.* mke2fs mkswap wipefs: {level: dangerous, reason: formats a disk, examples: {mkfs.ext4 /dev/sda1: dangerous blocked}}
shutdown reboot halt poweroff mount umount chroot: {level: dangerous, reason: changes the system, examples: {reboot: dangerous}}

bailiff:
  level: dangerous
  subcommands:
    check pending doctor ps help: data
    run code file eval preview hook mcp demo stop gc backend: &unknown {level: unknown, runs_code: true, stem: none, reason: runs Bailiff inside Bailiff}
    console approve deny apply undo setup: &owners {level: dangerous}
    grants: {switches: --json, subcommands: {revoke: *owners}}
    session: {subcommands: {end: *owners}}
    rules: {subcommands: {list: data, add import: *owners}}
    tool: {subcommands: {list show: data, add revoke run learn: *unknown, approve: *owners}}
    audit:
      switches: --json --follow
      flags: {--limit --search --risk --outcome --session --since --before --format: data}
      subcommands: {show verify head export: data, prune: *owners}
  examples:
    bailiff --version: safe
    bailiff pending: safe
    bailiff: dangerous blocked
    env ./build/bailiff approve 1: dangerous blocked
    '"$dir"/bailiff grants --json revoke 1': dangerous blocked
