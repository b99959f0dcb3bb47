# Looking at processes, and stopping them.

ps pgrep pidof pstree pwdx pidwait prtstat: {reason: only prints, examples: {ps aux: safe, pgrep -f a: safe}}
pmap:
  reason: only prints
  switches: -x -X -d -q -p -c --extended --device --quiet --show-path --read-rc
  flags:
    -A --range: data
    -C --read-rc-from: read
    -n --create-rc: {level: caution, reason: writes its settings, implies: {write: ~/.pmaprc}}
    -N --create-rc-to: write
  examples: {pmap -x 1: safe, pmap -N a: caution write:a}
lsof:
  reason: only prints
  switches: -a -b -l -n -P -t -U -w -R -V -X
  flags: {-p -u -c -d: data, -i -s -F -g -r -T: "data?", +D +d: list, -D: {value: data, level: caution, reason: writes its device cache}}
  examples: {"lsof -ti :3000": safe, lsof -Db: caution}
top:
  level: caution
  reason: is a monitor whose keys can stop processes
  switches: -b -c -H -i -S -1 --batch
  flags: {-n -d -p -u -U -o -l -s -e -E: data, -w: "data?"}
  cases: {with: -b -l --batch, reason: only prints}
  examples: {top -bn1: safe, top -l 1: safe, top: caution}
htop btop atop iotop glances nvtop slabtop: {level: caution, reason: is a monitor whose keys can stop processes, examples: {htop: caution}}
kill:
  level: dangerous
  reason: signals processes
  switches: -l -L -0
  cases: [{with: -l -L, count: 0-1, reason: only prints}, {with: "-0", count: 1+, reason: only checks that a process exists}]
  examples: {kill -9 1: dangerous, kill -l: safe, kill -0 12: safe, kill -0 -9 12: dangerous}
pkill killall killall5 skill xkill: {level: dangerous, reason: signals every process that matches, examples: {pkill -f a: dangerous}}
fuser:
  reason: only prints
  switches: -a -m -s -u -v -4 -6
  flags: {-n: data, -k --kill: {level: dangerous, reason: stops the processes that use a file or port}}
  examples: {fuser 80/tcp: safe, fuser -vk 80/tcp: dangerous}
renice snice choom cpulimit: {level: dangerous, reason: changes the priority of other processes, examples: {renice 5 1: dangerous}}
gcore pstack: {level: dangerous, reason: reads the memory of another process, examples: {gcore 1: dangerous}}
ipcrm ipcmk: {level: dangerous, reason: changes memory that processes share, examples: {ipcrm -a: dangerous}}
crontab:
  level: dangerous
  reason: replaces the commands that run on a schedule
  operands: read
  switches: -l
  flags: {-u: data}
  cases: {with: -l, count: 0, reason: only prints}
  examples: {crontab -l: safe, crontab -r: dangerous, crontab -lr: dangerous, ls | crontab -: dangerous}
at batch atrm anacron: {level: dangerous, reason: changes the commands that run later, flags: {-f: read}, examples: {at noon: dangerous}}
