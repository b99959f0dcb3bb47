# C and C++: compilers, binary tools, build systems and debuggers. Task runners are here too.

_shared:
  - &runs {runs_code: true, operands: argument}
  - &builds {<<: *runs, reason: runs the project's build rules}
  - &edits {writes_workspace: true, operands: argument, reason: writes build files}
  - &plugin {value: key, runs_code: true, stem: none, reason: loads a plugin}
  - &option_file {any: "@*", runs_code: true, operands: argument, reason: takes more options from a file}
  - &global {level: dangerous, runs_code: true, reason: changes what is installed for all your projects}

cc gcc|gcc-[0-9]*|*-linux-gnu*-gcc|*-none-eabi-gcc|musl-gcc clang|clang-[0-9]* c++ g++|g++-[0-9]*|*-linux-gnu*-g++: &compiler
  style: words
  runs_code: true
  reason: compiles code
  info: --version --help -v -dumpversion -dumpfullversion -dumpmachine -print-search-dirs
  operands: argument
  switches: -c -g -S -E -W* -O* -f* -std -m*
  flags: {-o -MF: write, -I -L -isystem -include: argument, -D -U -l -x: data}
  examples: {cc -Wall -o /srv/a a.c: caution write:/srv/a, gcc -dumpmachine: safe}
clang++|clang++-[0-9]* cpp gfortran nvcc emcc em++ tcc ld|ld.bfd|ld.gold ld.lld|lld mold as nasm yasm:
  {<<: *compiler, info: --version --help, examples: {ld -o a a.o: caution write:a}}
ccache sccache distcc:
  {writes_workspace: true, reason: caches a compiler's output, operands: command, switches: -s --show-stats,
   examples: {ccache gcc -c a.c: caution stem:gcc}}
bison yacc flex lex gperf protoc flatc swig doxygen: {<<: *runs, reason: generates files, examples: {bison a.y: caution}}

nm|llvm-nm:
  operands: read
  switches: >-
    -a -A -B -C -D -g -l -n -o -p -P -r -S -s -u -U -v --demangle --dynamic --defined-only --undefined-only --extern-only --size-sort
    --print-size --numeric-sort --line-numbers
  flags: {-f -t --format --radix: data, --plugin: *plugin}
  cases: *option_file
  examples: {nm -DC a.so: safe, nm --plugin p.so a.o: caution, nm @more: caution}
objdump readelf|llvm-readelf|eu-readelf size|llvm-size:
  {operands: argument, switches: -*, cases: *option_file, examples: {objdump -d -M intel a: safe, readelf @more: caution}}
addr2line: {operands: at-file, flags: {-e --exe: read}, examples: {addr2line -e /srv/a 0x1: safe read:/srv/a}}
c++filt: {operands: at-file, examples: {c++filt _Z1fv: safe, c++filt @/srv/a: safe read:/srv/a}}
ar|llvm-ar ranlib|llvm-ranlib: {<<: *edits, flags: {--plugin: *plugin}, examples: {ar rcs a.a a.o: caution}}
strip|llvm-strip: {level: caution, reason: rewrites binaries, operands: write, flags: {-o: {value: write, operands: read}, -R -K -N: data},
  examples: {strip /srv/a: caution write:/srv/a}}
objcopy|llvm-objcopy llvm-objdump patchelf gcov gprof llvm-cov llvm-profdata ctags cscope: {<<: *edits, examples: {objcopy a b: caution}}
lcov genhtml gcovr: {<<: *runs, reason: makes a coverage report, examples: {gcovr -r .: caution}}
pkg-config|pkgconf: {switches: --cflags --libs --modversion --exists --list-all --static --print-errors --cflags-only-I --libs-only-l --libs-only-L,
  flags: {--variable --atleast-version: data, --log-file: write}, examples: {pkg-config --cflags --libs a: safe}}
clang-format|clang-format-[0-9]*:
  style: words
  operands: read
  switches: -n --dry-run --Werror -Werror --verbose --dump-config
  flags: {-i: {level: caution, operands: write, reason: reformats files}, --style -style --lines --assume-filename: data}
  cases: *option_file
  examples: {clang-format --dry-run --Werror a.c: safe, clang-format -i a.c: caution write:a.c}
clang-tidy|clang-tidy-[0-9]* run-clang-tidy cppcheck scan-build include-what-you-use|iwyu cpplint bear:
  {<<: *runs, reason: analyses code with the project's settings, examples: {clang-tidy -p build a.c: caution}}

make|gmake:
  <<: *builds
  info: --version -v --help -h
  flags: {-C --directory: directory, -f --file --makefile: key, -j -l --jobs: "data?"}
  examples: {make -j4 test: caution stem:make, make -C /srv/x: caution write:/srv/x, make --version: safe, make -n: caution}
cmake:
  <<: *builds
  style: words
  flags: {-B --prefix: write, -S --build --install: argument, -D -G -U: data, -E -P: {keep: true, stem: none}}
  examples: {cmake -B build: caution, cmake -S . -B /srv/b: caution write:/srv/b, cmake --version: safe}
ninja samu: {<<: *builds, flags: {-C: directory, -j -k -l -t -d: data, -f: key}, examples: {ninja -C build a: caution stem:ninja}}
ctest: {<<: *runs, style: words, reason: runs the project's tests, flags: {--test-dir: directory, -R -E -L: data}, examples: {ctest -j2: caution}}
meson xmake: {<<: *builds, stem: 1, flags: {-C: directory}, examples: {meson test -C b: "caution stem:meson,test"}}
bazel|bazelisk buck2 pants: {<<: *builds, stem: 1, info: none, examples: {bazel test //...: "caution stem:bazel,test"}}
cpack scons qmake gn premake5 xcodebuild autoreconf autoconf automake aclocal autoheader libtoolize libtool:
  {<<: *builds, examples: {autoreconf -fi: caution}}
configure autogen.sh: {<<: *builds, style: any-path no-flags, examples: {./configure: caution}}
conan vcpkg:
  <<: *builds
  stem: 1
  cases:
    - {first: install create download search update upgrade, runs_code: true, reason: downloads and builds packages}
    - {first: upload, level: dangerous, net: all, reason: publishes a package}
  examples: {conan install .: caution !net:all, conan upload a: dangerous}

gdb|gdb-multiarch lldb rust-gdb rust-lldb:
  <<: *runs
  style: words
  reason: runs a program under a debugger
  flags: {-p --pid -pid --attach-pid: {value: data, level: dangerous, reason: takes control of a running process}, -ex --ex -iex: data}
  examples: {gdb -batch -ex run ./a: caution, gdb -p 1: dangerous}
valgrind:
  writes_workspace: true
  reason: runs a program and watches it
  operands: command
  switches: -q -v -s --xml --*
  flags: {--log-file --xml-file: write}
  examples: {valgrind --leak-check=full python a.py: "caution stem:python,a.py", valgrind -q ./a: unknown, valgrind --xml=yes ls: caution !write:yes, valgrind sudo id: dangerous blocked}
heaptrack rr: {<<: *runs, stem: none, reason: runs a program and watches it, examples: {rr record ./a: caution}}

just task mage invoke|inv doit poe earthly:
  {<<: *runs, reason: runs a task of the project, stem: 1, info: --version, examples: {just test a: "caution stem:just,test"}}
mise asdf:
  runs_code: true
  subcommands:
    run|r: {<<: *runs, stem: 1, reason: runs a task of the project}
    ls|list current which where env tasks doctor reshim: {runs_code: true, reason: loads the project's settings and plugins}
    install|i use|u uninstall upgrade plugin|plugins global trust self-update: *global
  examples: {mise run a: "caution stem:mise,run,a", asdf install: dangerous}
shellcheck: {operands: argument, examples: {shellcheck a.sh: safe}}
shfmt:
  {operands: read, switches: -d -l -s -ci -bn -sr -kp -fn, style: words, flags: {-i -ln: data, -w --write: {level: caution, operands: write}},
   examples: {shfmt -d a.sh: safe, shfmt -w a.sh: caution write:a.sh}}
yamllint hadolint: {operands: argument, switches: -s --strict, flags: {-c --config -f --format -d: argument, -o --output: write},
  examples: {yamllint a.yaml: safe}}
bats actionlint: {<<: *runs, examples: {bats tests: caution}}
