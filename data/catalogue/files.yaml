# Programs that list, copy, change and remove files.

ls|dir|vdir:
  operands: list
  default: .
  flags: {-I -w -T --ignore --hide --width --tabsize --sort --time --time-style --format --block-size --quoting-style: data, --color: "data?"}
  examples: {ls -la: safe, ls /srv/x: safe read:/srv/x, ls ~/.ssh: dangerous, ls $x: safe, ./ls: unknown, /usr/bin/ls: safe}
stat: {operands: list, flags: {-c --format --printf: data}, examples: {stat -c %s a: safe}}
readlink realpath: {operands: list, flags: {--relative-to --relative-base: data}}
du: {operands: list, default: ., flags: {-d -B -t --max-depth --block-size --threshold --exclude: data, -X --exclude-from --files0-from: read}}
df: {flags: {-B -t -x: data}}
tree:
  operands: list
  default: .
  switches: -a -d -f -i -l -x -s -h -p -u -g -D -F -C -n -r -t -v -J --dirsfirst --noreport --prune --du --gitignore
  flags: {-L -P -I --filelimit --charset --sort: data, -o: write}
  examples: {tree -L 2: safe, tree -o x: caution}
file:
  operands: read
  switches: -b -i -I -L -h -k -z -s -N -0 --brief --mime --mime-type --mime-encoding --dereference
  flags: {-f -m --files-from --magic-file: read, -F -e: data, -C --compile: {writes_workspace: true}}
find:
  style: find
  examples:
    find . -name '*.c' -type f: safe
    find . -name *.c: safe
    find build -name '*.o' -delete: caution write:build
    find . -delete: dangerous
    find / -delete: dangerous blocked
    find . -exec grep x {} +: safe
    find . -exec ls {} \; -exec rm {} \;: caution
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
shred: {operands: write, level: dangerous, reason: destroys files for good, flags: {-n -s --iterations --size: data}}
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
  flags: {<<: *copying, -m -o -g --mode --owner --group: data, -d --directory: {operands: write}, --strip-program: shell}
mkdir mkfifo: {operands: write, level: caution, reason: creates files, flags: {-m --mode: data}, examples: {mkdir -p a/b: caution write:a/b}}
touch: {operands: write, level: caution, flags: {-d -t --date: data, -r --reference: list}, examples: {touch ~/.bashrc: dangerous}}
truncate: {operands: write, level: caution, flags: {-s --size: data, -r --reference: list}}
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
tar:
  style: bundled
  writes_workspace: true
  operands: argument
  switches: -z -j -J -a -v -p -k -m -h -O -t --list --gzip --bzip2 --xz --zstd --verbose --wildcards --no-same-owner
  flags:
    -f --file: read
    -c -r -u --create --append --update: {operands: read}
    -x --extract --get: {}
    -C --directory: argument
    -T -X --files-from --exclude-from: read
    --exclude --strip-components --transform --owner --group --mtime --sort: data
    -I -F --use-compress-program --to-command --info-script --rsh-command: {value: shell, runs_code: true}
    --checkpoint-action: {value: data, level: unknown, runs_code: true}
    --remove-files: {operands: remove}
  cases:
    - {with: -c -r -u --create --append --update, level: caution, reason: writes an archive, recast: {-f --file: write}}
    - {with: -x --extract --get, writes_workspace: true, reason: unpacks an archive, operands: data, recast: {-C --directory: write}}
    - {with: -t --list, operands: data}
  examples:
    tar tf a.tar: safe
    tar czf /srv/a.tgz src: caution write:/srv/a.tgz read:src
    tar -xf a.tar -C /srv: caution write:/srv read:a.tar
gzip gunzip bzip2 bunzip2 xz unxz:
  writes_workspace: true
  operands: write
  switches: -c -d -k -f -l -t -q -v -r -NUM --stdout --decompress --keep --force --list --test
  cases: [{with: -c -l -t --stdout --list --test, operands: read}, {count: 0}]
  examples: {gzip a: caution, gzip -dc a.gz: safe}
