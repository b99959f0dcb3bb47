#include "backends/wsl/scripts.h"

/* Distros share a kernel, so it is not the 1000 that the owner has in theirs. */
#define USER_ID "61000"

/* WSL keeps its interop sockets and its binfmt entry with interop off, so they show nothing. A host
 * name that only this file gives shows that the distro started with it. */
#define HOST_NAME "bailiff-sandbox"

#define WSL_CONF                                                                                   \
    "[automount]\nenabled=false\nmountFsTab=false\n"                                               \
    "[interop]\nenabled=false\nappendWindowsPath=false\n"                                          \
    "[network]\nhostname=" HOST_NAME "\n"                                                          \
    "[user]\ndefault=" WSL_USER "\n"

/* clang-format off */
const char WSL_PRELUDE[] =
    "set -eu\n"
    "umask 022\n"
    "export PATH=" WSL_PATH "\n"
    "fail() { echo \"$*\" >&2; exit 1; }\n";

const char WSL_PROVISION[] =
    "for tool in cat chown chroot cp env find grep id mount sed sleep su tar tr uname unshare \\\n"
    "    /bin/bash; do\n"
    "  command -v $tool >/dev/null || fail \"the root filesystem lacks $tool\"\n"
    "done\n"
    "add() { touch \"$1\"; sed -i '/^" WSL_USER ":/d' \"$1\"; echo \"" WSL_USER ":$2\" >>\"$1\"; }\n"
    "add /etc/passwd x:" USER_ID ":" USER_ID "::/home/" WSL_USER ":/bin/sh\n"
    "add /etc/group x:" USER_ID ":\n"
    "[ ! -e /etc/shadow ] || add /etc/shadow '*:::::::'\n"
    "mkdir -p " WSL_RUNS " /home/" WSL_USER "\n"
    "chmod 700 " WSL_RUNS "\n"
    "rm -f /etc/wsl.conf\n"
    "printf %s '" WSL_CONF "' >/etc/wsl.conf\n";

const char WSL_VERIFY[] =
    "[ \"$(cat /etc/wsl.conf; echo .)\" = '" WSL_CONF ".' ] ||\n"
    "  fail '/etc/wsl.conf was changed, so automount or interop may be on'\n"
    "mounts=$(cat /proc/mounts)\n"
    "case $mounts in *drvfs*) fail 'a Windows drive is mounted';; esac\n"
    "[ \"$(uname -n)\" = " HOST_NAME " ] ||\n"
    "  fail 'it started without /etc/wsl.conf, so interop may be on'\n"
    "[ \"$(id -u " WSL_USER ")\" = " USER_ID " ] || fail 'its user was changed'\n";

const char WSL_CONTROL[] =
    "root=$run/root\n"
    "bind() { mount -o bind \"$1\" \"$root$2\"; mount -o \"remount,bind,nosuid,$3\" \"$root$2\"; }\n"
    /* A root of its own leaves out /mnt, /init, WSL's sockets in /run, and the other runs. */
    "build_root() {\n"
    "  mkdir -p \"$root$place\"\n"
    "  cd \"$root\"\n"
    "  mkdir -p dev/pts dev/shm proc tmp var/tmp home/" WSL_USER "\n"
    "  chmod 1777 dev/shm tmp var/tmp\n"
    "  chown " WSL_USER ": home/" WSL_USER "\n"
    "  for tree in bin etc lib lib32 lib64 libx32 opt sbin usr; do\n"
    "    if [ -e $tree ]; then :\n"
    "    elif [ -L /$tree ]; then cp -P /$tree $tree\n"
    "    elif [ -d /$tree ]; then mkdir $tree; bind /$tree /$tree ro,nodev\n"
    "    fi\n"
    "  done\n"
    "  for device in full null random tty urandom zero; do\n"
    "    touch dev/$device; mount -o bind /dev/$device dev/$device\n"
    "  done\n"
    "  ln -s /proc/self/fd dev/fd; ln -s pts/ptmx dev/ptmx\n"
    "  ln -s fd/0 dev/stdin; ln -s fd/1 dev/stdout; ln -s fd/2 dev/stderr\n"
    "  mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts\n"
    "  mount -t proc proc proc\n"
    "  cp \"$run/command\" .command\n"
    "  bind \"$run/files\" \"$place\" \"$access,nodev\"\n"
    "}\n"
    /* WSL makes /etc/resolv.conf a link into /mnt/wsl. */
    "connect() {\n"
    "  if [ $network = no ]; then ip link set lo up 2>/dev/null || :\n"
    "  elif [ -f /mnt/wsl/resolv.conf ]; then mkdir -p mnt/wsl; cp /mnt/wsl/resolv.conf mnt/wsl\n"
    "  fi\n"
    "}\n"
    /* The first process of the run's PID namespace. The others end when it does. */
    "lead() {\n"
    "  read -r pid rest </proc/self/stat\n"
    "  echo \"$pid\" >\"$run/pid\"\n"
    "  [ ! -e \"$run/stopped\" ] || exit 1\n"
    "  build_root\n"
    "  connect\n"
    /* A pipe of root's could not be opened as /dev/stdout. */
    "  for fd in 0 1 4; do [ ! -p /proc/$pid/fd/$fd ] || chown " WSL_USER " /proc/$pid/fd/$fd; done\n"
    "  status=0\n"
    "  env -i PATH=\"$PATH\" chroot \"$root\" su -s /bin/sh " WSL_USER " \\\n"
    "    -c 'exec env -i /bin/sh /.command' 3>\"$run/started\" || status=$?\n"
    "  [ ! -s \"$run/started\" ] || echo \"status $status\" >\"$run/status\"\n"
    "  exit $status\n"
    "}\n"
    "stop() {\n"
    "  touch \"$run/stopped\"\n"
    "  pid=$(cat \"$run/pid\" 2>/dev/null) && [ -n \"$pid\" ] || return 0\n"
    "  if tr '\\0' ' ' 2>/dev/null </proc/$pid/cmdline | grep -qF \"$run/control\"; then\n"
    "    kill -KILL $pid 2>/dev/null || :\n"
    "    while grep -q '^State:.[^ZX]' /proc/$pid/status 2>/dev/null; do sleep 0.02; done\n"
    "  fi\n"
    "}\n"
    "case $1 in\n"
    "load) sh \"$run/unpack\"; chown -hR " WSL_USER ": \"$run/files\";;\n"
    "run)\n"
    "  [ $network = yes ] && offline= || offline=-n\n"
    "  exec unshare -m -i -u -p -f $offline /bin/sh \"$run/control\" lead 4>&2 2>\"$run/log\";;\n"
    "lead) lead;;\n"
    "finish) stop; cat \"$run/status\" 2>/dev/null || cat \"$run/log\" 2>/dev/null || :;;\n"
    "fetch) sh \"$run/pack\";;\n"
    "remove) stop; rm -rf \"$run\";;\n"
    "esac\n";

const char WSL_COMMAND_PRELUDE[] =
    "echo started >&3\n"
    "exec 2>&4 3>&- 4>&-\n"
    "export PATH=" WSL_PATH " HOME=/home/" WSL_USER " USER=" WSL_USER "\n";
/* clang-format on */
