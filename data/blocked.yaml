# What may never run, whatever a rule or a grant says. Judged on the parsed command, after wrappers,
# by any path. Every condition of a row must hold. docs/catalogue.md describes the keys.

- reason: removes the system or the home directory
  removes: [/, "~", /usr, /etc, /var, /boot, /bin, /sbin, /lib, /lib64, /usr/bin, /usr/lib, /home,
            /System, /Library, /Applications, /Users]

- reason: takes another user's privileges
  commands: [sudo, sudoedit, su, doas, pkexec, run0, runuser, gosu, su-exec, ksu, dzdo]

- reason: changes the permissions or the owner of the whole system
  commands: [chmod, chown, chgrp]
  writes: [/]

- reason: changes the permissions or the owner of the whole system
  commands: [chmod, chown, chgrp]
  words: [-R, --recursive, "777", "0777"]
  writes: [/usr, /etc, /var, /boot, /usr/bin, /usr/lib, /bin, /lib]

- reason: writes a disk device
  writes: ["/dev/[shv]d[a-z]*", "/dev/xvd*", "/dev/nvme*", "/dev/mmcblk*", "/dev/md[0-9]*",
           "/dev/dm-*", "/dev/loop*", "/dev/mapper/*", "/dev/disk*", "/dev/rdisk*", /dev/mem,
           /dev/kmem, /dev/port]

- reason: formats a disk
  commands: [mkfs, "mkfs.*", mke2fs, mkswap, mkdosfs, mkntfs, newfs, wipefs, blkdiscard,
             "diskutil erase*", diskutil zeroDisk, diskutil randomDisk, diskutil partitionDisk,
             diskutil secureErase, diskutil reformat]

- reason: is one of Bailiff's commands for the owner
  commands: [bailiff, bailiff console, bailiff approve, bailiff deny, bailiff grants revoke,
             bailiff session end, bailiff rules add, bailiff rules import, bailiff tool approve,
             bailiff apply, bailiff undo, bailiff setup, bailiff audit prune, bailiff gc,
             bailiff backend setup, bailiff backend reset, bailiff backend prune]
