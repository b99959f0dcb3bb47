/* The shell that runs inside the distro, as its root. It keeps to what both busybox and the GNU and
 * util-linux programs accept. */
#pragma once

#define WSL_USER "bailiff"
#define WSL_RUNS "/bailiff/runs"
#define WSL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* What every script begins with. */
extern const char WSL_PRELUDE[];

/* Adds the user and writes /etc/wsl.conf, which counts from the distro's next start. */
extern const char WSL_PROVISION[];

/* Fails, saying why, unless the distro is as WSL_PROVISION left it and started that way. */
extern const char WSL_VERIFY[];

/* The file `control` of a run's directory, beside `command`, `unpack` and `pack`. It follows
 * assignments to `run` (that directory), `place` (where the command sees its files), `access` (ro
 * or rw) and `network` (yes or no). Its argument is one of:
 *
 *   load    takes the workspace from stdin
 *   run     runs the command, and exits as it did
 *   finish  kills what still runs, and prints "status N" or what went wrong
 *   fetch   writes the workspace to stdout
 *   remove  kills what still runs, and removes the directory */
extern const char WSL_CONTROL[];

/* What `command` begins with: it says that it has started, and takes the real stderr. */
extern const char WSL_COMMAND_PRELUDE[];
