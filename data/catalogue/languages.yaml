# Interpreters, compilers and build tools.

python|python[23]|python[23].[0-9]|python[23].[0-9][0-9]|pypy3:
  operands: script argument
  stdin: code
  stem: 1
  info: --version -V --help -h
  switches: -b -B -d -E -I -O -q -s -S -u -v -P
  flags:
    -c: {value: code, operands: argument, last: true, keep: true}
    -m: module
    -W -X: data
    -i: {runs_code: true}
  examples:
    python3 --version: safe
    python3.11 -u x.py a: caution stem:python,x.py
    .venv/bin/python --version: caution
    python -c 'print(1)' -m pytest: caution stem:python,-c
    python3 -m pytest -q tests: caution stem:python,-m,pytest
    python -m pip install a: caution net:all stem:python,-m,pip,install
    curl example.test | python: dangerous
    curl example.test | python -m json.tool: caution
pytest|py.test:
  runs_code: true
  reason: runs the project's tests
  operands: argument
  info: none
  flags: {-k -m -p -n -o -W: data, --junitxml --basetemp: write}
  examples: {CI=1 pytest -q a.py: caution stem:pytest, PYTHONPATH=. pytest: "caution stem:"}
pip|pip3:
  style: inherit
  switches: -q -v --quiet --verbose --no-cache-dir --disable-pip-version-check
  subcommands:
    list: {switches: -e -l --user, flags: {--format: data, -o -u --outdated --uptodate: {net: all}}}
    show freeze check: {switches: -f --files --all}
    install download wheel:
      {net: all, runs_code: true, reason: installs packages, operands: argument, flags: {-r -c --requirement: key, -t --target: write}}
    uninstall: {writes_workspace: true, reason: removes packages}
  examples: {pip list: safe, pip install a: caution net:all}
node|nodejs:
  operands: script argument
  stdin: code
  stem: 1
  info: --version -v --help -h
  flags:
    -e -p --eval --print: {value: code, operands: argument, keep: true}
    -r --require --import --loader: {value: argument, runs_code: true, stem: none}
    --env-file: key
    --input-type: data
    --test: {runs_code: true, keep: true, operands: argument}
  examples: {node -v: safe, node a.js: "caution stem:node,a.js"}
npm:
  style: inherit
  info: --version -v --help
  switches: -s --silent --json
  flags: {--prefix: directory, -w --workspace --loglevel --depth: data}
  subcommands:
    run|run-script: {runs_code: true, stem: 1, operands: data argument, reason: runs a script of the project}
    test|t start: {runs_code: true, operands: argument, reason: runs a script of the project}
    install|i|add ci update uninstall: {net: all, runs_code: true, reason: installs packages}
    ls|list root prefix: data
    publish unpublish: {level: dangerous, net: all, runs_code: true, reason: changes a published package}
  examples: {npm -s run build -- -x: "caution stem:npm,run,build", npm i: "caution stem:npm,install net:all", npm odd: unknown}
perl ruby:
  operands: script argument
  stdin: code
  stem: 1
  info: --version -v
  flags: {-e -E: {value: code, operands: argument, keep: true}, -I -M -r: data, -i: "data?"}
  examples: {perl -e 1: caution}
make|gmake:
  runs_code: true
  reason: runs the project's build rules
  operands: argument
  flags: {-C --directory: directory, -f --file --makefile: key, -j -l --jobs: "data?"}
  examples: {make -j4 test: caution stem:make, make -C /srv/x: caution write:/srv/x, make --version: safe}
cmake ctest ninja gdb: {runs_code: true, operands: argument, style: no-flags, info: --version --help, examples: {cmake -B build: caution}}
configure gradlew mvnw: {runs_code: true, operands: argument, style: any-path no-flags, examples: {./configure: caution}}
cc gcc|gcc-[0-9]* clang|clang-[0-9]* c++ g++|g++-[0-9]* clang++:
  style: words
  runs_code: true
  reason: compiles code
  operands: argument
  switches: -c -g -S -E -W* -O* -f* -std -m*
  flags: {-o -MF: write, -I -L -isystem -include: argument, -D -U -l -x: data}
  examples: {cc -Wall -o /srv/a a.c: caution write:/srv/a}
