# The machine, its processes, and Bailiff itself.

printenv: {operands: variable, reason: only prints, examples: {printenv HOME: safe}}
stty:
  level: caution
  reason: changes the terminal's settings
  style: no-flags
  cases: [{count: 0, reason: only prints}, {count: 1, first: -a -g --all --save size speed, reason: only prints}]
  examples: {stty size: safe, stty -echo: caution}
date|gdate:
  level: caution
  reason: is given a word that could set the clock
  switches: -u -R -j -n --utc --universal --rfc-email --rfc-2822 --debug
  flags:
    -d -v --date --rfc-3339: data
    -I --iso-8601: data?
    -r --reference: list
    -f --file: read
    -s --set: {value: data, level: dangerous, reason: sets the clock}
  cases:
    - {with: -j, reason: only prints, recast: {-f: data}}
    - {first: "[0-9]*", level: dangerous, reason: sets the clock}
    - {count: 0, reason: only prints}
    - {count: 1, first: "+*", reason: only prints}
  examples: {date: safe, date +%F: safe, date -d "$x" +%s: safe, date -s now: dangerous, date 01010000: dangerous, date $x: caution}
hostname domainname dnsdomainname:
  reason: only prints
  switches: -a -A -f -s -d -i -I -y --fqdn --long --short --domain --ip-address --all-ip-addresses --all-fqdns --alias
  flags: {-F --file: {value: read, level: dangerous, reason: renames the machine}, -b --boot: {level: dangerous, reason: renames the machine}}
  cases: {count: 1+, level: dangerous, reason: renames the machine}
  examples: {hostname: safe, hostname x: dangerous, hostname -F a: dangerous}
bailiff:
  level: dangerous
  subcommands:
    check pending doctor ps help: data
    run code file eval preview hook mcp demo stop: &unknown {level: unknown, runs_code: true, stem: none, reason: runs Bailiff inside Bailiff}
    console approve deny apply undo setup gc: &owners {level: dangerous}
    grants: {switches: --json, subcommands: {revoke: *owners}}
    backend: {subcommands: {list status profile: *unknown, setup reset prune: *owners}}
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
    bailiff backend reset wsl --confirm: dangerous blocked
    env ./build/bailiff approve 1: dangerous blocked
    '"$dir"/bailiff grants --json revoke 1': dangerous blocked
whoami id groups uname nproc tty uptime free which whereis locale getconf logname who w users pinky hostid clear tput tabs:
  reason: only prints
  examples: {uname -a: safe, which ls: safe}
cal ncal uuidgen mcookie lsb_release lscpu lsmem lsblk lsusb lsmod modinfo findmnt lsns lslocks lsipc ipcs lslogins last lastb runlevel:
  reason: only prints
  examples: {cal 2020: safe, lsblk -f: safe}
vmstat iostat mpstat getenforce sestatus systemd-detect-virt systemd-cgls zdump infocmp fc-list fc-match acpi biosdecode:
  reason: only prints
  examples: {vmstat 1 2: safe}
dircolors: {operands: read, examples: {dircolors -b: safe}}
getent:
  reason: only prints
  cases:
    - {first: shadow gshadow, level: dangerous, reason: prints password hashes}
    - {first: hosts ahosts ahostsv4 ahostsv6, count: 2+, operands: data host, level: caution, reason: looks up a host's address}
  flags: {-s --service: data}
  examples: {getent group staff: safe, getent shadow: dangerous, getent hosts example.test: caution net:example.test}
finger: {reason: only prints, switches: -l -m -p -s, cases: {any: "*@*", operands: host, level: caution}, examples: {finger me: safe, finger me@example.test: caution net:example.test}}
reset tset setterm mesg: {level: caution, reason: changes the terminal's settings, examples: {reset: caution}}
lspci: {reason: only prints, switches: -v -n -k -t -m -D -x -b, flags: {-s -d: data, -q -Q: {net: all}}, examples: {lspci -nnk: safe, lspci -Q: caution}}
lshw: {style: words, reason: only prints, switches: -short -json -xml -html -businfo -numeric, flags: {-C -c -class: data, -dump: write}, examples: {lshw -short: safe, lshw -dump a: caution write:a}}
dmidecode: {reason: only prints, switches: -q -u, flags: {-s -t --string --type: data, --dump-bin: write}, examples: {dmidecode -t bios: safe, dmidecode --dump-bin a: caution write:a}}
sensors: {reason: only prints, switches: -f -u -j -A, flags: {-s --set: {level: dangerous, reason: sets hardware limits}}, examples: {sensors: safe, sensors -s: dangerous}}
sar: {reason: only prints, switches: -A -b -B -d -q -r -S -u -w -W, flags: {-n -P -s -e: data, -f: read, -o: {value: write, level: caution}}, examples: {sar -u 1 2: safe, sar -o a 1: caution write:a}}
nvidia-smi:
  style: words
  level: dangerous
  reason: changes the graphics card's settings
  switches: -L -q -x --list-gpus --query
  flags: {-i -d -l --id --query-gpu --query-compute-apps --format: data, -f --filename: write}
  cases: {count: 0, reason: only prints}
  examples: {nvidia-smi: safe, nvidia-smi --query-gpu=name --format=csv: safe, nvidia-smi -r: dangerous}
logger: {level: caution, reason: writes to the system's log, flags: {-f --file: read, -n --server: host, -t -p: data}, examples: {logger done: caution}}
wall write notify-send zenity dialog whiptail: {level: caution, reason: shows a message to people on this machine, operands: argument, examples: {notify-send done: caution}}
xclip xsel pbcopy pbpaste wl-copy wl-paste: {level: caution, reason: reads or replaces the clipboard, operands: argument, examples: {ls | pbcopy: caution, xclip ~/.ssh/id: dangerous}}
xdg-open open gio sensible-browser:
  level: unknown
  runs_code: true
  stem: none
  reason: hands a file or an address to another application
  operands: argument
  examples: {xdg-open a.html: unknown}
xhost xauth xdotool xset xrandr xmodmap setxkbmap xbacklight wmctrl gsettings dconf dbus-send gdbus busctl:
  level: dangerous
  reason: controls the desktop or its services
  examples: {xhost +: dangerous}
lp lpr: {level: caution, reason: prints files on paper, operands: read, flags: {-d -P -n -o: data}, examples: {lpr a: caution read:a}}
lpstat lpq atq: {reason: only prints, switches: -a -d -l -o -p -r -s -t -v, flags: {-h: host}, examples: {lpstat -p: safe}}
gpg|gpg2:
  level: dangerous
  reason: uses your keys
  operands: argument
  flags: {-o --output: write, -r -u --recipient --local-user --keyserver: data, --recv-keys --send-keys --search-keys --refresh-keys: {net: all}}
  examples: {gpg --version: safe, gpg -d -o b a.gpg: dangerous write:b}
pass secret-tool keyctl: {level: dangerous, reason: reads or changes stored passwords, examples: {pass show a: dangerous}}
