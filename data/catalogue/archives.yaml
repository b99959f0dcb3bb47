# Archivers and compressors. Listing, testing and unpacking to the output only read.

tar|gtar|bsdtar:
  style: bundled
  writes_workspace: true
  operands: argument
  switches: -z -Z -j -J -a -v -p -k -m -h -o -i -l -S -B -U -W -t --list --gzip --gunzip --bzip2 --xz --lzma --lzip --zstd --verbose
    --wildcards --no-wildcards --anchored --no-anchored --no-same-owner --same-owner --no-same-permissions --preserve-permissions
    --numeric-owner --null --no-recursion --dereference --overwrite --keep-old-files --skip-old-files --exclude-vcs --totals --sparse
    --one-file-system --ignore-failed-read --auto-compress --xattrs --acls --full-time --utc --force-local -O --to-stdout -P --absolute-names
    --ignore-case --ignore-zeros --wildcards-match-slash --no-wildcards-match-slash --block-number --show-transformed-names --lzop
  flags:
    -f --file: source
    -c -r -u -A --create --append --update --concatenate --catenate: {operands: read}
    -x --extract --get --delete: {}
    -d --diff --compare: {operands: read}
    -C --directory: argument
    -T -X --files-from --exclude-from: read
    -g --listed-incremental --index-file --volno-file: write
    -b -H -N --exclude --strip-components --transform --xform --owner --group --mode --mtime --sort --format --newer --newer-mtime --warning: data
    --quoting-style --blocking-factor --record-size: data
    --checkpoint --occurrence: data?
    -I -F --use-compress-program --to-command --info-script --new-volume-script --rsh-command --rmt-command: {value: shell, runs_code: true}
    --checkpoint-action: {value: data, level: unknown, runs_code: true}
    --remove-files: {operands: remove}
  cases:
    - {with: -c -r -u -A --create --append --update --concatenate --catenate --delete, level: caution, reason: writes an archive, recast: {-f --file: target, -C --directory: directory}}
    - {with: -O --to-stdout, operands: data}
    - {with: -P --absolute-names, without: -t --list, level: dangerous, writes_workspace: true, reason: unpacks files to any path that the archive names}
    - {with: -x --extract --get, writes_workspace: true, reason: unpacks an archive, operands: data, recast: {-C --directory: write}}
    - {with: -t -d --list --diff --compare, operands: data}
  examples:
    tar tf a.tar: safe
    tar -tf a.tar --quoting-style literal --ignore-case: safe
    tar -xOf a.tar README: safe
    tar czf /srv/a.tgz src: caution write:/srv/a.tgz read:src
    tar -xf a.tar -C /srv: caution write:/srv read:a.tar
    tar -xPf a.tar: dangerous
    tar -tf a.tar --index-file=b: caution write:b
    tar -tf example.test:a.tar: caution net:example.test
    tar -xOf a.tar --to-command='rm b': caution write:b
    tar --delete -f a.tar b: caution write:a.tar
gzip gunzip bzip2 bunzip2 xz unxz lzma unlzma lzip compress uncompress: &compressor
  writes_workspace: true
  reason: replaces files with packed or unpacked ones
  operands: write
  switches: -c -d -z -k -f -l -t -q -v -r -n -N -e -NUM --stdout --to-stdout --decompress --uncompress --compress --keep --force --list --test
    --quiet --verbose --recursive --best --fast --no-name --name --rsyncable --extreme --robot --single-stream --no-warn
  flags:
    -S -T --suffix --threads --format: data
    --files --files0: {value: "read?", writes_workspace: true, reason: replaces the files that a list names}
  cases:
    - {with: -c --stdout --to-stdout, operands: read}
    # For bzip2 and xz the last mode wins, so a test can turn back into a write.
    - {with: -l -t --list --test, without: -d -z --decompress --uncompress --compress, operands: read}
    - {count: 0}
  examples: {gzip a: caution write:a, xz -t a.xz: safe, xz -td a.xz: caution, gzip -dc a.gz: safe, cat a | gzip -9: safe, xz --files=list: caution}
# These give -l, -S or -T other meanings than gzip and xz do.
pigz unpigz:
  <<: *compressor
  flags: {-p -b -S --processes --blocksize --suffix: data}
  examples: {pigz -T a: caution write:a, pigz -p 4 -dc a.gz: safe read:a.gz}
pbzip2 lbzip2:
  <<: *compressor
  switches: -c -d -z -k -f -t -q -v -NUM --stdout --decompress --compress --keep --force --test --quiet --verbose
  flags: {-p: "data?", -n: data}
  cases: [{with: -c --stdout, operands: read}, {with: -t --test, without: -d -z --decompress --compress, operands: read}, {count: 0}]
  examples: {pbzip2 -l a: caution write:a, lbzip2 -S a: caution write:a, lbzip2 -n 4 -dc a.bz2: safe read:a.bz2}
zstd unzstd zstdmt brotli lzop:
  writes_workspace: true
  reason: writes packed or unpacked files
  operands: write
  switches: -c -d -z -k -f -t -l -v -NUM --stdout --decompress --keep --force --test --list --verbose --quiet --ultra --rm
  flags: {-T --threads --long: "data?", -D: read, -o --output --output-dir-flat --output-dir-mirror: write}
  cases: [{with: -c --stdout, without: --rm, operands: read}, {with: -t -l --test --list, without: -d -z --decompress --rm, operands: read}, {count: 0}]
  examples: {zstd -dc a.zst: safe, zstd -l a.zst: safe, zstd a: caution, zstd -c a -o b: caution write:b, zstd -c --rm a: caution}
lz4 unlz4:
  writes_workspace: true
  operands: read write
  switches: -c -d -z -f -t -NUM
  cases: [{with: -c, count: 0-1}, {with: -t, without: -d -z, count: 0-1}, {count: 0}]
  examples: {lz4 -dc a.lz4: safe, lz4 a b: caution write:b}
zcat gzcat bzcat xzcat lzcat: {operands: read, examples: {zcat a.gz: safe read:a.gz}}
zstdcat lz4cat: {operands: read, switches: -f -q, flags: {-o: write}, examples: {zstdcat a: safe, zstdcat a -o b: caution write:b}}
zdiff zcmp bzdiff bzcmp xzdiff xzcmp: {operands: read, examples: {zdiff a.gz b.gz: safe read:b.gz}}
znew zforce gzexe bzip2recover: {operands: write, writes_workspace: true, examples: {znew a.Z: caution}}
zip:
  level: caution
  reason: writes an archive
  operands: write read
  flags:
    -x -i -P -n -t -Z -s --exclude --include --password: data
    -O -b --out --output-file --temp-path: write
    -m --move: {operands: write remove}
    -d --delete: {operands: write data}
    -TT --unzip-command: shell
  examples: {zip -r a.zip src: caution write:a.zip read:src, zip -m a.zip /srv/b: dangerous, zip a.zip .env: dangerous}
unzip:
  writes_workspace: true
  reason: unpacks an archive
  style: ordered
  operands: read argument
  switches: -l -t -p -c -v -z -Z -q -o -n -j -a -C -L -u -f -NUM
  flags:
    -d: write
    -P: data
    -T: {operands: write}
    "-:": {level: dangerous, reason: unpacks files outside the directory}
  cases:
    - {with: -l -t -p -c -v -z -Z, operands: read data}
    - {any: "-d*", writes_workspace: true, reason: unpacks an archive, operands: read write}
  examples: {unzip -l a.zip: safe, unzip -p a.zip b: safe, unzip a.zip: caution, unzip -q a.zip -d /srv/x: caution write:/srv/x, unzip -d /srv/x a.zip: caution write:/srv/x}
zipinfo funzip lsar: {operands: read data, examples: {zipinfo -1 a.zip: safe read:a.zip}}
zipgrep: {operands: data read data, examples: {zipgrep x a.zip: safe read:a.zip}}
7z|7za|7zr|7zz:
  style: words inherit
  switches: -y -r -slt -ba -bd -so -aoa -aos -mx*
  flags: {-o: write, -p -t -x -i: "data?", -sdel: {operands: write remove}}
  subcommands:
    l t: read data
    h: read
    x e: {operands: read data, writes_workspace: true, reason: unpacks an archive}
    a u d rn: {operands: write read, level: caution, reason: writes an archive}
  examples: {7z l a.7z: safe, 7z x a.7z -o/srv/x: caution write:/srv/x, 7z a a.7z src: caution write:a.7z}
unrar rar:
  subcommands:
    l lt lb v t p: {operands: read data, style: words, switches: -y -inul, flags: {-p: "data?", -ilog: "write?"}}
    x e: {operands: read argument, writes_workspace: true, reason: unpacks an archive}
    a u d: {operands: write read, level: caution, reason: writes an archive}
  examples: {unrar l a.rar: safe, unrar x a.rar: caution}
cpio:
  writes_workspace: true
  reason: copies files into or out of an archive
  switches: -i -t -o -v -d -m -u -a -c -l -L -B -0 --extract --list --create --verbose --quiet --null --make-directories --to-stdout
  flags:
    -p --pass-through: {operands: write, level: caution}
    -F -I --file: source
    -O: target
    -E --pattern-file: read
    -D --directory: directory
    -H -R -C --format --owner: data
    --rsh-command: shell
  cases:
    - {with: -o --create, level: caution, reason: writes an archive, recast: {-F --file: target}}
    - {with: -t --list --to-stdout}
  examples: {cpio -it < a: safe, cpio -id < a: caution, ls | cpio -pd /srv/x: caution write:/srv/x, ls | cpio -o -F a: caution write:a}
pax:
  operands: data
  switches: -v -z -d -k -u -l -0
  flags: {-f: read, -s -x -p: data, -r: {writes_workspace: true, reason: unpacks or copies files}, -w: {level: caution, reason: writes an archive}}
  cases: [{with: -w, without: -r, operands: read, level: caution, recast: {-f: write}}, {with: -w, operands: read... into, level: caution}]
  examples: {pax -f a.tar: safe, pax -wf a.tar src: caution write:a.tar, pax -rw a /srv/: caution write:/srv/a}
rpm2cpio: {operands: source, examples: {rpm2cpio a.rpm: safe}}
unar cabextract unsquashfs uudecode: {operands: read, writes_workspace: true, reason: unpacks an archive, flags: {-o -d: write}, examples: {unar -o /srv/x a.rar: caution write:/srv/x}}
mksquashfs: {style: ordered, operands: argument, writes_workspace: true, reason: writes an archive, examples: {mksquashfs src a.img: caution}}
uuencode: {operands: read... data, switches: -m, flags: {-o: write}, examples: {uuencode a name: safe read:a, uuencode -o b a name: caution write:b}}
