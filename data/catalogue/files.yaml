# Programs that list, copy, change and remove files.

ls|dir|vdir|gls:
  operands: list
  default: .
  flags: {-I -w -T --ignore --hide --width --tabsize --sort --time --time-style --format --block-size --quoting-style: data, --color: "data?"}
  examples: {ls -la: safe, ls /srv/x: safe read:/srv/x, ls ~/.ssh: dangerous, ls $x: safe, ./ls: unknown, /usr/bin/ls: safe}
stat: {operands: list, flags: {-c --format --printf: data}, examples: {stat -c %s a: safe}}
readlink|greadlink realpath: {operands: list, flags: {--relative-to --relative-base: data}, examples: {readlink -f a: safe}}
du: {operands: list, default: ., flags: {-d -B -t --max-depth --block-size --threshold --exclude: data, -X --exclude-from --files0-from: read}, examples: {du -sh /srv/x: safe read:/srv/x}}
df duf: {flags: {-B -t -x: data}, examples: {df -h /: safe}}
tree:
  operands: list
  default: .
  switches: -a -d -f -i -l -x -s -h -p -u -g -q -D -F -C -N -Q -A -S -U -X -c -n -r -t -v -J --dirsfirst --noreport --prune --du --si
    --gitignore --inodes --device --matchdirs --ignore-case --filesfirst --metafirst --info --nolinks
  flags: {-L -P -I -H -T --filelimit --charset --sort --timefmt: data, -o: write, -R: {writes_workspace: true, reason: writes a listing in each directory}}
  examples: {tree -L 2: safe, tree --filesfirst: safe, tree -o x: caution write:x, tree -R -L 1: caution}
file:
  operands: read
  switches: -b -i -I -L -h -k -z -s -n -r -E -N -0 --brief --mime --mime-type --mime-encoding --dereference --extension --keep-going --no-pad --print0
    --uncompress --no-dereference --special-files --raw --no-buffer
  flags: {-f -m --files-from --magic-file: read, -F -e -P --separator --exclude: data, -C --compile: {writes_workspace: true, reason: writes a compiled magic file}}
  examples: {file -b a: safe read:a, file -C -m a: caution}
find:
  style: find
  examples:
    find . -name '*.c' -type f: safe
    find . -name *.c: safe
    find build -name '*.o' -delete: caution write:build
    find . -delete: dangerous
    find / -delete: dangerous blocked
    find . -exec grep x {} +: safe
    find src -exec ls {} \; -exec rm {} \;: caution
    find /srv -name a -exec rm {} +: dangerous
    find . -fprint out: caution write:out
    find . $x: caution
rm unlink rmdir:
  operands: remove
  level: caution
  reason: removes files
  examples:
    rm notes.txt: caution write:notes.txt stem:rm
    rm -rf /tmp/scratch-of-a-test: caution
    rm ../x: dangerous
    rm -rf .: dangerous
    rm -rf .git: dangerous
    rm -r -f -- /*: dangerous blocked
    rm -fr ~: dangerous blocked
    /bin/r? -rf /: dangerous blocked
    /b?n/[r]m -rf /: dangerous blocked
    /bin/l? /: unknown
shred srm wipe: {operands: write, level: dangerous, reason: destroys files for good, flags: {-n -s --iterations --size: data, --random-source: read}, examples: {shred -u a: dangerous write:a}}
cp:
  operands: read... into
  level: caution
  reason: copies files
  flags: &copying
    -t --target-directory: {value: into, operands: read}
    -T --no-target-directory: {operands: read... write}
    -S --suffix: data
  examples: {cp a b: caution read:a write:b, cp a /srv/: caution write:/srv/a, cp -t /srv/ a: caution write:/srv/a, cp .env x: dangerous}
mv:
  operands: move... into
  level: caution
  reason: moves files
  flags:
    -t --target-directory: {value: into, operands: move}
    -T --no-target-directory: {operands: move... write}
    -S --suffix: data
  examples: {mv a b: caution write:a write:b, mv /srv/a .: dangerous}
ln link:
  operands: read... into
  writes_workspace: true
  reason: makes links
  flags: *copying
  cases: {count: 1, operands: read, writes_workspace: true, reason: makes links}
  examples: {ln -s a b: caution write:b}
install:
  operands: read... into
  level: caution
  reason: copies files
  switches: --strip # or it would abbreviate --strip-program
  flags:
    <<: *copying
    -m --mode: {value: data, only: "[2467][0-7][0-7][0-7] 0[2467][0-7][0-7][0-7] *[+=]*s*", level: dangerous, reason: makes a program run with its owner's privileges}
    -o -g --owner --group: data
    -d --directory: {operands: write}
    --strip-program: shell
  examples: {install -m 755 a /srv/: caution write:/srv/a, install -d a: caution write:a, install --strip a b: caution read:a write:b, install -m 4755 a b: dangerous}
mkdir mkfifo: {operands: write, level: caution, reason: creates files, flags: {-m --mode: data}, examples: {mkdir -p a/b: caution write:a/b}}
touch: {operands: write, level: caution, flags: {-d -t --date: data, -r --reference: list}, examples: {touch ~/.bashrc: dangerous}}
truncate: {operands: write, level: caution, reason: cuts or extends files, flags: {-s --size: data, -r --reference: list}, examples: {truncate -s 0 a: caution write:a}}
mktemp:
  level: caution
  reason: creates a temporary file
  flags: {-p: write, --tmpdir: "write?", --suffix: data}
  cases: {count: 1+, writes_workspace: true, reason: creates a temporary file}
  examples: {mktemp -d: caution}
tee: {operands: write, examples: {ls | tee: safe, ls | tee -a log: caution write:log, ls | tee /dev/stderr: safe}}
dd:
  flags: {if=: read, of=: write, bs= ibs= obs= count= skip= seek= conv= status= iflag= oflag=: data}
  cases: {count: 1+, writes_workspace: true, reason: has an operand that could name an output file}
  examples: {dd if=a bs=1: safe, dd if=a of=b: caution write:b, dd if=/dev/zero of=/dev/sda: dangerous blocked, dd "o$x": caution}
chmod:
  level: dangerous
  reason: changes permissions
  operands: data change
  switches: -R -v -c -f --recursive --verbose --changes
  flags: {-x -w -r: {operands: change}, --reference: {value: list, operands: change}}
  cases: {first: "+x [ugoa]+x [ugoa][ugoa]+x ugo+x +rx [ua]+rx", level: caution, reason: makes files executable}
  examples: {chmod +x a: caution, chmod +x /srv/a: dangerous, chmod 777 a: dangerous, chmod -R 777 /: dangerous blocked}
chown chgrp:
  level: dangerous
  reason: changes who owns files
  operands: data change
  switches: -R --recursive
  flags: {--reference: {value: list, operands: change}}
  examples: {chown a b: dangerous, chown -R a /: dangerous blocked}
eza exa lsd: {operands: list, default: ., flags: {-L -I -s --level --depth --ignore-glob --sort: data}, examples: {eza -T -L 2: safe}}
namei lsattr getfacl getcap mountpoint pathchk filefrag fincore: {operands: list, examples: {getfacl /srv/a: safe read:/srv/a}}
getfattr: {operands: list, flags: {-n -m -e --name --match --encoding: data}, examples: {getfattr -d a: safe}}
fd|fdfind:
  operands: data list
  default: .
  switches: -H -I -u -s -i -g -F -a -l -L -p -0 -1 -q --hidden --no-ignore --no-ignore-vcs --unrestricted --case-sensitive --ignore-case --glob --regex
    --fixed-strings --absolute-path --list-details --follow --full-path --print0 --prune --quiet --one-file-system --strip-cwd-prefix
    --no-ignore-parent --no-require-git --show-errors --mount --xdev
  flags:
    -t -e -E -d -S -c -j -o --type --extension --exclude --max-depth --min-depth --exact-depth --size --color --threads --owner: data
    --changed-within --changed-before --max-results --format --and --path-separator --batch-size --newer --older: data
    --search-path: list
    --base-directory: directory
    --ignore-file: read
    -x -X --exec --exec-batch: {value: xargs, runs_code: true, stem: none, reason: runs a command on the files that it finds}
  examples: {fd -e c main src: safe read:src, fd --show-errors a: safe, fd -e o -x rm: caution, fd -X sudo rm: dangerous blocked}
locate|plocate|mlocate: {reason: only prints, flags: {-d --database: read}, examples: {locate -i a: safe}}
updatedb: {level: dangerous, reason: rebuilds the system's index of files, flags: {-o --output: write}, examples: {updatedb: dangerous}}
fdupes jdupes:
  operands: read
  switches: -r -R -s -n -f -1 -S -m -q -A --recurse --size --summarize --quiet --noempty
  flags: {-d -L -l --delete --link-hard --link-soft: {operands: remove, reason: removes duplicate files, level: caution}}
  examples: {fdupes -r src: safe, fdupes -rd src: caution write:src}
ncdu mc ranger nnn lf: {operands: list, default: ., runs_code: true, reason: is a file manager that can remove files and run commands, flags: {-o: write}, examples: {ncdu: caution}}
inotifywait inotifywatch:
  operands: list
  switches: -m -r -q -c --monitor --recursive --quiet --csv
  flags: {-e -t --event --timeout --format --timefmt --exclude --include: data, --fromfile: read, -o --outfile: write}
  examples: {inotifywait -e modify a: safe, inotifywait -o log a: caution write:log}
trash trash-put: {operands: move, level: caution, reason: moves files to the wastebasket, examples: {trash a: caution write:a}}
rename|prename|file-rename|perl-rename:
  operands: code move
  reason: renames files by a Perl expression, which can run anything
  runs_code: true
  flags: {-e -E: {value: code, operands: move}}
  examples: {rename s/a/b/ a.txt: caution write:a.txt}
rename.ul: {operands: data data move, level: caution, reason: renames files, examples: {rename.ul a b a.txt: caution write:a.txt}}
mmv hardlink: {operands: write, writes_workspace: true, examples: {hardlink src: caution write:src}}
mknod: {operands: write data, level: dangerous, reason: creates a device file, flags: {-m --mode: data}, examples: {mknod a b 8 0: dangerous}}
fallocate: {operands: write, level: caution, flags: {-l -o --length --offset: data}, examples: {fallocate -l 1M a: caution write:a}}
sponge: {operands: write, examples: {sort a | sponge a: caution write:a}}
sync: {reason: only flushes what is already written, examples: {sync: safe}}
chattr setfacl setfattr setcap chcon restorecon chflags:
  level: dangerous
  reason: changes the attributes or permissions of files
  operands: argument... change
  flags: {-m -x -n -u -t: data}
  examples: {chattr +i a: dangerous write:a, "setfacl -m u:me:r a": dangerous write:a}
pv:
  operands: read
  switches: -p -t -e -r -a -b -n -q -l -c -f -W --quiet
  flags: {-s -L -N -i -B -w --size --rate-limit --name: data, -o -P -U --output --pidfile: write}
  examples: {pv a: safe read:a, pv -o b a: caution write:b}
