# Programs that read and transform text.

md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum xxhsum sum cksum crc32 shasum:
  operands: read
  flags: {-a -l --algorithm --length: data}
  examples: {shasum -a 256 a: safe read:a, sha256sum .env: dangerous}
head tail: {operands: read, flags: {-n -c -s --lines --bytes --pid --sleep-interval: data}, examples: {head -n 5 a: safe read:a, tail -20 a: safe}}
wc: {operands: read, flags: {--files0-from: read}, examples: {wc -l *: safe}}
cut: {operands: read, flags: {-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter: data}, examples: {cut -d / -f 1 a: safe read:a}}
paste: {operands: read, flags: {-d --delimiters: data}, examples: {paste -d / a b: safe read:b}}
join: {operands: read, flags: {-a -e -j -o -t -v -1 -2: data}, examples: {join -t / a b: safe read:b}}
comm tsort: {operands: read, examples: {comm -12 a b: safe read:b}}
cmp: {operands: read read data, flags: {-i -n --ignore-initial --bytes: data}, examples: {cmp a b: safe read:b, cmp --bytes 4 a .env: dangerous}}
nl: {operands: read, flags: {-b -d -f -h -i -l -n -s -v -w: data}, examples: {nl -ba a: safe read:a}}
fold fmt base32 basenc: {operands: read, flags: {-w --width --wrap: data}, examples: {fold -w 80 a: safe read:a}}
base64:
  operands: read
  switches: -d -D -i --decode --ignore-garbage
  flags: {-w -b --wrap --break: data, --input: read, -o --output: write}
  examples: {base64 -d a: safe read:a, base64 -i a -o b: caution read:a write:b}
expand unexpand: {operands: read, flags: {-t --tabs: data}, examples: {expand -t 4 a: safe read:a}}
column: {operands: read, flags: {-s -c -o -N -R -H -W --separator --output-separator: data}, examples: {column -t -s / a: safe read:a}}
od: {operands: read, flags: {-A -j -N -t: data}, examples: {od -A x a: safe read:a}}
hexdump|hd hexyl: {operands: read, flags: {-e -n -s --format --length --skip: data, -f --format-file: read}, examples: {hexdump --format-file=.env a: dangerous, hexdump -C a: safe read:a}}
strings: {operands: read, flags: {-n -t -e: data}, examples: {strings -n 8 a: safe read:a}}
xxd:
  style: words
  operands: read write
  switches: -a -b -e -i -p -r -u -C -E -d -ps -rp -plain -revert -include -bits -autoskip -postscript
  flags: {-c -g -l -s -o -n -R -cols -len -seek: data}
  cases: {count: 2+, level: caution}
  examples: {xxd -l 8 a: safe, xxd -r -p a: safe, xxd -r a b: caution write:b, xxd src/*: caution}
tr seq expr basename dirname yes sleep usleep factor numfmt: {style: no-flags, reason: only prints, examples: {tr -d /: safe}}
uniq:
  operands: read write
  flags: {-f -s -w --skip-fields --skip-chars --check-chars: data}
  cases: {count: 2+, level: caution}
  switches: -c -d -D -i -u -z --count --repeated --all-repeated --group --unique --ignore-case --zero-terminated
  examples: {uniq -c a: safe, uniq a b: caution write:b, uniq src/*: caution}
sort|gsort:
  operands: read
  switches: -b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --reverse --unique --numeric-sort --human-numeric-sort --month-sort --merge --debug
    --version-sort --general-numeric-sort --ignore-case --stable --check --zero-terminated --random-sort --dictionary-order --ignore-leading-blanks
    --ignore-nonprinting
  flags:
    -k -t -S --key --field-separator --buffer-size --batch-size --parallel --sort: data
    -o --output -T --temporary-directory: write
    --files0-from --random-source: read
    --compress-program: {value: shell, runs_code: true}
  examples: {sort -rn -k2 a: safe, sort -uo b a: caution write:b, sort --out=b a: caution write:b, sort --odd a: caution, sort $x: caution, sort -- *: safe}
shuf:
  operands: read
  switches: -r -z --repeat --zero-terminated
  flags: {-n -i --head-count --input-range: data, -e --echo: {operands: data}, -o --output: write, --random-source: read}
  examples: {shuf -n 1 a: safe, shuf -o b a: caution write:b}
split:
  operands: read write
  writes_workspace: true
  reason: writes a file's pieces
  flags: {-a -b -C -l -n -t --suffix-length --additional-suffix --bytes --line-bytes --lines --number --separator: data, --filter: shell}
  examples: {split -l 9 a: caution read:a, split a /srv/part: caution write:/srv/part, split --filter='sudo id' a: dangerous blocked}
diff colordiff:
  operands: read
  flags: {-U -C -I -x -W -F -L -D -S --exclude --label --ignore-matching-lines --width: data, -X --exclude-from --from-file --to-file: read}
  examples: {diff -u a b: safe}
patch:
  writes_workspace: true
  reason: changes files as a patch says
  operands: write read
  switches: -R -N -f -s -t -u -l -b -E --dry-run --reverse --forward --force --silent --batch --verbose
  flags: {-p -F -z --strip --fuzz: data, -i --input: read, -o -r --output --reject-file: write, -d --directory: directory}
  cases: {with: --dry-run, operands: read}
  examples: {patch -p1 < a.diff: caution, patch --dry-run -p1 -i a.diff: safe, patch --dry-run -o b a: caution write:b}
grep|egrep|fgrep|ggrep zgrep|zegrep|zfgrep bzgrep xzgrep zstdgrep agrep:
  operands: data read
  switches: --binary # or it would abbreviate --binary-files
  flags:
    -e --regexp: {value: data, operands: read}
    -f --file: {value: read, operands: read}
    -r -R --recursive --dereference-recursive: {default: .}
    -A -B -C -m -d -D --after-context --before-context --context --max-count --include --exclude --exclude-dir --label --binary-files: data
    --devices --directories --group-separator: data
    --exclude-from: read
    --color --colour: data?
  examples:
    grep -r x .: safe
    grep /etc/shadow a: safe read:a
    grep -e x /srv/a: safe read:/srv/a
    grep 'rm -rf /' $x: safe
    grep KEY .env: dangerous
    grep --binary KEY .env: dangerous
    grep --directories skip /etc/shadow a: safe read:a
    zgrep x a.gz: safe read:a.gz
sed|gsed:
  operands: sed read
  switches: -n -E -r -s -u -z -b --binary --quiet --silent --regexp-extended --separate --unbuffered --null-data --posix --debug --sandbox --follow-symlinks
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
  switches: -b -c -M -n -N -P -r -S --posix --traditional --characters-as-bytes --bignum --non-decimal-data --re-interval --sandbox --csv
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
    gawk -M --csv '{ print $1 }' a: safe read:a
    awk 'BEGIN { system("id") }': unknown
jq|gojq:
  operands: data read
  switches: --slurp --args --jsonargs # unlisted, --slurp would abbreviate --slurpfile
  flags: {--arg --argjson: data data, --slurpfile --rawfile: data read, --indent: data, -L --library-path: read, -f --from-file: {operands: read}}
  examples: {jq --arg a /srv . b: safe read:b, jq --slurp -r . .env: dangerous, jq --slurp . a: safe read:a, jq . .env --args b: dangerous}
cat tac rev:
  operands: read
  examples:
    cat a: safe read:a
    cat * src/*.c "$x": safe
    cat .env.example: safe
    cat .env: dangerous
    cat .en?: dangerous
    cat ~/.ss*/id*: dangerous read:~/.ssh
md5 sha1 sha256: {operands: read, flags: {-s: data}, examples: {md5 -q a: safe read:a}}
pr: {operands: read, flags: {-h -l -o -w -W -N -D --header --length --width: data, -s -S -n -e -i: "data?"}, examples: {pr -2 -t a: safe read:a}}
ptx:
  operands: read
  switches: -A -O -R -T -f -r
  flags: {-w -g -F -M -S -W: data, -b -i -o: read, -G --traditional: {operands: read write}}
  examples: {ptx a: safe, ptx -G a b: caution write:b}
look: {operands: data read, flags: {-t: data}, examples: {look x a: safe read:a}}
col colrm colcrt ul ts envsubst figlet banner rs jot getopt: {operands: argument, reason: only prints, examples: {ls | colrm 1 4: safe}}
bc: {operands: read, reason: only calculates, examples: {echo 1+1 | bc -l: safe}}
dc: {operands: read, runs_code: true, reason: is a calculator whose input can run commands, flags: {-e --expression: data}, examples: {dc -e '1 p': caution}}
csplit:
  operands: read data
  writes_workspace: true
  reason: writes a file's pieces
  flags: {-f --prefix: write, -b -n --suffix-format --digits: data}
  examples: {csplit -f /srv/part a /x/: caution write:/srv/part}
diff3 sdiff:
  operands: read
  switches: -a -A -b -B -e -E -i -l -m -s -t -T -W -x -3 --merge --suppress-common-lines -d -Z --minimal --text --left-column
    --expand-tabs --ignore-case --ignore-all-space --ignore-space-change --ignore-blank-lines --strip-trailing-cr
  flags: {-w -L -I --width --label: data, -o --output: write, --diff-program: {value: shell, runs_code: true}}
  examples: {diff3 -m a b c: safe, sdiff -o c a b: caution write:c}
diffstat: {operands: read, switches: -l -s -t -u -k -m, flags: {-p -w -f: data, -o -e: write}, examples: {diffstat a: safe, diffstat -o b a: caution write:b}}
pdfgrep:
  operands: data read
  switches: -c -h -H -i -l -n -o -P -F -q -r -R
  flags: {-e: {value: data, operands: read}, -A -B -C -m --include: data, --cache: {level: caution, reason: writes its cache}}
  examples: {pdfgrep -i x a.pdf: safe read:a.pdf, pdfgrep --cache x a.pdf: caution}
cowsay: {reason: only prints, switches: -l -n, flags: {-e -T -W: data, -f: {value: argument, runs_code: true, reason: runs a Perl file}}, examples: {cowsay hi: safe, cowsay -f ./a.cow: caution}}
rg:
  operands: data read
  default: .
  switches: -a -b -c -F -h -H -i -I -l -L -n -N -o -p -P -q -s -S -u -U -v -w -x -z -0 -. --text --count --count-matches --fixed-strings --ignore-case
    --smart-case --case-sensitive --files-with-matches --files-without-match --follow --line-number --only-matching --pretty --pcre2 --quiet --hidden
    --unrestricted --multiline --multiline-dotall --invert-match --word-regexp --line-regexp --search-zip --null --json --vimgrep --heading --column
    --with-filename --stats --trim --passthru --type-list --binary --byte-offset --crlf --max-columns-preview --one-file-system --no-*
    --line-buffered --block-buffered --glob-case-insensitive --ignore-file-case-insensitive --include-zero --mmap --null-data --debug
    --auto-hybrid-regex --pcre2-version --sort-files --stop-on-nonmatch
  flags:
    -e --regexp: {value: data, operands: read}
    -f --file: {value: read, operands: read}
    --files: {operands: list}
    -A -B -C -d -E -g -j -m -M -r -t -T --after-context --before-context --context --max-depth --encoding --glob --iglob --threads --max-count: data
    --max-columns --max-filesize --replace --type --type-not --type-add --color --colors --sort --sortr --engine --pre-glob --context-separator: data
    --field-context-separator --field-match-separator --path-separator --dfa-size-limit --regex-size-limit --type-clear --maxdepth: data
    --ignore-file: read
    --pre --hostname-bin: {value: shell, runs_code: true, stem: none, reason: runs a program on the files that it searches}
  examples: {rg -n -g '*.c' x src: safe read:src, rg --files: safe, rg --line-buffered --path-separator / x: safe, rg --no-heading x: safe, rg --pre ./tool x: unknown, rg --pre=rm x: caution, rg KEY .env: dangerous}
ag ack|ack-grep:
  operands: data read
  default: .
  switches: -a -c -F -H -h -i -l -L -n -o -Q -r -s -S -u -U -v -w -0 --hidden --count --literal --ignore-case --nocolor --noheading --nogroup --column
    --files-with-matches --python --js --cc --cpp --java --go --rust --ruby
  flags:
    -A -B -C -G -m --after --before --context --ignore --ignore-dir --depth --type: data
    -g: {value: data, operands: list}
    --pager --output --ackrc: {value: data, level: unknown, runs_code: true, reason: runs the code that it is given}
  examples: {ag -i x src: safe read:src, ack --pager=sh x: unknown}
sd:
  operands: data data write
  switches: -F -s -p --fixed-strings --preview
  flags: {-f -n --flags: data}
  cases: [{with: -p --preview, operands: data data read}, {count: 3+, level: caution, reason: edits files in place}]
  examples: {ls | sd a b: safe, sd a b c: caution write:c, sd -p a b c: safe}
yq xq tomlq:
  operands: argument read
  switches: -r -P -C -M -N -e -n -j -y -Y -c -S --prettyPrint --no-colors --no-doc --exit-status --null-input --raw-output --yaml-output
  flags:
    -o -p -I --output-format --input-format --indent: data
    --arg --argjson: data data
    --from-file: read
    -i --inplace --in-place: {operands: data write, level: caution, reason: edits files in place}
    -s --split-exp: {writes_workspace: true, reason: writes a file for each result}
  cases: {any: "*system*(*", runs_code: true, reason: has an expression that could run a command}
  examples: {yq .a b.yaml: safe read:b.yaml, yq -i .a=1 b.yaml: caution write:b.yaml, yq -s .name b.yaml: caution, yq . .env: dangerous}
json_pp json_xs: {style: words, flags: {-f -t: {value: data, only: eval, runs_code: true}, -json_opt: data, -e: code}, examples: {json_pp < a: safe, json_pp -f eval: caution}}
xmllint:
  style: words
  operands: source
  switches: --format --noout --html --recover --noblanks --nonet --c14n --nocdata --nowarning --quiet --huge --debug
  flags:
    --xpath --encode --pretty --pattern: data
    --schema --relaxng --dtdvalid: source
    -o --output -output: write
    --shell: {runs_code: true, reason: opens a shell that can write files}
  examples: {xmllint --format a.xml: safe, xmllint --output b a.xml: caution write:b, xmllint --shell a.xml: caution}
xmlstarlet:
  subcommands:
    sel el fo val c14n esc unesc: argument
    ed: {operands: argument, writes_workspace: true, reason: can edit files in place}
    tr: {operands: argument, runs_code: true, reason: runs a stylesheet}
  examples: {xmlstarlet sel -t -v /a b.xml: safe, xmlstarlet ed -L -d /a b.xml: caution}
xsltproc: {operands: source, runs_code: true, reason: runs a stylesheet, flags: {-o --output: write, --param --stringparam: data data}, examples: {xsltproc -o c a b: caution write:c}}
csvcut csvlook csvstat csvgrep csvsort csvjson csvjoin: {operands: read, flags: {-c -d -e -m -r: data}, examples: {csvcut -c 1 a: safe read:a}}
mlr: {operands: argument, runs_code: true, reason: runs expressions that can write files, examples: {mlr --csv cat a: caution}}
datamash: {reason: only calculates, flags: {--sort-cmd: {value: shell, runs_code: true}, -t -g: data}, switches: -s -H -W, examples: {datamash sum 1: safe, datamash --sort-cmd=rm -s sum 1: caution}}
iconv:
  operands: read
  switches: -c -l -s --list --silent --verbose
  flags: {-f -t --from-code --to-code: data, -o --output: write}
  examples: {iconv -f latin1 -t utf8 a: safe read:a, iconv -o b a: caution write:b}
dos2unix unix2dos mac2unix unix2mac fromdos todos:
  level: caution
  reason: rewrites the line endings of files
  operands: write
  switches: -q -k -f -v
  flags: {-i --info: "data?", -c: data}
  cases: [{with: -i --info, operands: read}, {count: 0}]
  examples: {dos2unix a: caution write:a, dos2unix -i a: safe, dos2unix < a: safe}
recode: {operands: data write, examples: {recode latin1..utf8 a: caution write:a}}
uchardet isutf8: {operands: read, examples: {uchardet a: safe read:a}}
m4: {operands: read, runs_code: true, reason: expands macros that can run commands, flags: {-D -U -I: data}, examples: {m4 a.m4: caution}}
aspell hunspell ispell: {operands: argument, writes_workspace: true, reason: checks spelling and can rewrite files, examples: {aspell check a: caution}}
