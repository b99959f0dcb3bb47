# Programs that read and transform text.

cat tac rev zcat bzcat xzcat sum cksum:
  operands: read
  examples:
    cat a: safe read:a
    cat * src/*.c "$x": safe
    cat .env.example: safe
    cat .env: dangerous
    cat .en?: dangerous
    cat ~/.ss*/id*: dangerous read:~/.ssh
md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum: read
head tail: {operands: read, flags: {-n -c -s --lines --bytes --pid --sleep-interval: data}, examples: {head -n 5 a: safe read:a, tail -20 a: safe}}
wc: {operands: read, flags: {--files0-from: read}, examples: {wc -l *: safe}}
cut: {operands: read, flags: {-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter: data}, examples: {cut -d / -f 1 a: safe read:a}}
paste: {operands: read, flags: {-d --delimiters: data}}
join: {operands: read, flags: {-a -e -j -o -t -v -1 -2: data}}
comm tsort: read
cmp: {operands: read read data, flags: {-i -n: data}}
nl: {operands: read, flags: {-b -d -f -h -i -l -n -s -v -w: data}}
fold fmt base64 base32: {operands: read, flags: {-w --width --wrap: data}}
expand unexpand: {operands: read, flags: {-t --tabs: data}}
column: {operands: read, flags: {-s -c -o -N: data}}
od: {operands: read, flags: {-A -j -N -t: data}}
hexdump: {operands: read, flags: {-e -n -s: data, -f: read}}
strings: {operands: read, flags: {-n -t -e: data}}
xxd: {operands: read write, switches: -a -b -e -i -p -r -u -ps, flags: {-c -g -l -s -o: data}, examples: {xxd -l 8 a: safe, xxd a b: caution}}
tr seq expr basename dirname yes sleep factor numfmt: {style: no-flags, reason: only prints, examples: {tr -d /: safe}}
uniq:
  operands: read write
  flags: {-f -s -w --skip-fields --skip-chars --check-chars: data}
  cases: {count: 2+, level: caution}
  switches: -c -d -D -i -u -z --count --repeated --unique --ignore-case
  examples: {uniq -c a: safe, uniq a b: caution write:b, uniq src/*: caution}
sort:
  operands: read
  switches: -b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --reverse --unique --numeric-sort --human-numeric-sort
    --version-sort --general-numeric-sort --ignore-case --stable --check --zero-terminated --random-sort
  flags:
    -k -t -S --key --field-separator --buffer-size --parallel --sort: data
    -o --output -T --temporary-directory: write
    --files0-from --random-source: read
    --compress-program: {value: shell, runs_code: true}
  examples: {sort -rn -k2 a: safe, sort -uo b a: caution write:b, sort --out=b a: caution write:b, sort --odd a: caution, sort *: caution, sort -- *: safe}
shuf: {operands: read, switches: -r -z, flags: {-n -i --head-count: data, -e --echo: {operands: data}, -o --output: write, --random-source: read}}
split: {operands: read data, writes_workspace: true, flags: {-a -b -C -l -n -t: data, --filter: shell}}
diff:
  operands: read
  flags: {-U -C -I -x -W -F -L --exclude --label --ignore-matching-lines --width: data, -X --exclude-from --from-file --to-file: read}
  examples: {diff -u a b: safe}
patch: {writes_workspace: true, operands: write read, flags: {-p -F -z: data, -i --input: read, -o -r --output: write, -d --directory: directory}}
grep|egrep|fgrep:
  operands: data read
  flags:
    -e --regexp: {value: data, operands: read}
    -f --file: {value: read, operands: read}
    -r -R --recursive --dereference-recursive: {default: .}
    -A -B -C -m -d -D --after-context --before-context --context --max-count --include --exclude --exclude-dir --label --binary-files: data
    --exclude-from: read
    --color --colour: data?
  examples:
    grep -r x .: safe
    grep /etc/shadow a: safe read:a
    grep -e x /srv/a: safe read:/srv/a
    grep 'rm -rf /' $x: safe
    grep KEY .env: dangerous
sed:
  operands: sed read
  switches: -n -E -r -s -u -z --quiet --silent --regexp-extended --separate --unbuffered --null-data --posix --debug --sandbox --follow-symlinks
  flags:
    -e --expression: sed
    -f --file: {value: read, runs_code: true, reason: runs a script file}
    -i --in-place: {value: "data?", level: caution, reason: edits files in place}
    -l --line-length: data
  cases:
    - {with: -i --in-place, without: -e --expression -f --file, operands: sed write}
    - {with: -i --in-place, operands: write}
    - {with: -e --expression -f --file, operands: read}
  examples:
    sed -n 5p a: safe read:a
    sed -n '/w x/,/e/{s/[/]/e/g;p}' a: safe
    sed -Ei.bak s/a/b/ a: caution write:a
    sed -e s/a/b/ --in-pl a: caution write:a
    sed 's/a/b/w out' a: caution write:out
    sed '1e id' a: unknown
    sed "$x" a: caution
    sed 'r .env' a: dangerous
awk|gawk|mawk|nawk:
  style: ordered
  operands: awk read
  switches: --posix --traditional
  flags:
    -F -v --field-separator --assign: data
    -e --source: {value: awk, operands: read}
    -f --file -E --exec: {value: read, operands: read, runs_code: true, reason: runs a script file}
    -i --include -l --load: {value: data, runs_code: true}
  examples:
    awk '$1 > 2 || /a|b/ { print $2 }' a: safe
    awk '{ print ($1 > 2), "a > b | c" }': safe
    awk '{ print > "out" }' a: caution write:out
    awk '{ print | "sh" }': unknown
    awk 'BEGIN { system("id") }': unknown
jq:
  operands: data read
  flags: {--arg --argjson: data data, --slurpfile --rawfile: data read, --indent: data, -f --from-file: {operands: read}, --args --jsonargs: {operands: data}}
  examples: {jq --arg a /srv . b: safe read:b}
less more: {operands: read, switches: -N -R -S -F -X -r -i, flags: {-o -O: write}}
vi|vim nano: {operands: write, runs_code: true, reason: is an editor, flags: {-c --cmd: code, -u -S -s: key, -i -T: data}}
