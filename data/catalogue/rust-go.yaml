# Rust and Go.

_shared:
  - &runs {runs_code: true, operands: argument}
  - &builds {<<: *runs, reason: builds the project and runs its build scripts}
  - &tests {<<: *runs, reason: runs the project's tests}
  - &edits {writes_workspace: true, operands: argument, reason: changes the project's files}
  - &fetches {<<: *runs, reason: downloads packages}
  - &global {level: dangerous, runs_code: true, reason: changes what is installed for all your projects}
  - &toolchain {+/* +.* +~*: {runs_code: true, stem: none}, +*: {runs_code: true, reason: runs another toolchain}}

cargo cross:
  style: inherit
  info: --version -V -vV --help -h --list
  switches: -q -v --quiet --verbose --locked --frozen --offline
  flags:
    <<: *toolchain
    -C: directory
    --color -Z: data
    --explain: data
    --config: {value: argument, runs_code: true, stem: none, reason: is given a setting that can run another program}
    --manifest-path: argument
    --target-dir: write
  subcommands:
    # A project can give a short or external name its own meaning, so --help proves nothing.
    build|b check|c clippy doc|d rustc rustdoc fix package expand udeps hack llvm-lines bloat: {<<: *builds, bundle: cargo-build, info: none}
    test|t bench nextest miri tarpaulin llvm-cov fuzz insta mutants: {<<: *tests, bundle: cargo-build, info: none}
    run|r watch flamegraph: {<<: *runs, bundle: cargo-build, info: none, reason: builds and runs the project}
    xtask make leptos tauri sqlx: {<<: *runs, stem: 1, info: none, cases: {first: database db, any: drop reset, wipes: true, runs_code: true, reason: empties the database}}
    tree metadata pkgid verify-project machete: {<<: *runs, bundle: cargo-build, info: none, reason: reads the project with its own settings and may write its lock file}
    fmt: {<<: *runs, info: none, reason: reformats files}
    clean remove|rm: *edits
    new init:
      writes_workspace: true
      reason: creates a project
      operands: git-new
      default: .
      flags: {--name --edition --registry: data, --vcs: {value: data, except: git, operands: write}}
    add fetch update vendor generate-lockfile search info audit deny outdated upgrade: {<<: *fetches, bundle: cargo, info: none}
    version locate-project read-manifest: data
    install binstall: {<<: *global, bundle: cargo, implies: {write: ~/.cargo}}
    uninstall: {<<: *global, implies: {write: ~/.cargo}}
    publish yank owner release: {level: dangerous, net: all, runs_code: true, reason: changes a published package}
    login logout: {level: dangerous, reason: handles credentials}
  examples:
    cargo test -p a -- --nocapture: caution stem:cargo,test !net:all
    cargo +nightly fmt --check: caution stem:cargo,fmt
    cargo +/srv/t build: "caution stem:"
    cargo --version: safe
    cargo new --lib a: caution write:a/.git/config
    cargo init: caution write:.git/config
    cargo new --vcs none a: caution write:a !write:a/.git/config
    cargo clippy --help: caution
    cargo add a: caution !net:all
    cargo install a: dangerous
    cargo publish: dangerous
rustc rustdoc clippy-driver:
  {runs_code: true, reason: compiles code, operands: argument, info: --version -V -vV --help -h,
   flags: {<<: *toolchain, -o --out-dir: write}, examples: {rustc -vV: safe, rustc a.rs -o /srv/a: caution write:/srv/a}}
rustfmt: {<<: *edits, reason: reformats files, examples: {rustfmt a.rs: caution}}
rust-analyzer bindgen cbindgen trunk mdbook: {<<: *builds, examples: {mdbook build: caution}}
rustup:
  info: --version -V --help -h
  subcommands:
    show which: data
    check: {level: caution, reason: looks for newer toolchains}
    run: {runs_code: true, operands: data command}
    toolchain target component override: {subcommands: {list: data, add|install remove|uninstall link set unset: *global}}
    default: {cases: {count: 1+, <<: *global}}
    update install uninstall self set: *global
  examples: {rustup target list: safe, rustup run stable cargo test: "caution stem:cargo,test", rustup update: dangerous}

go:
  style: words
  flags: {-C: directory}
  subcommands:
    build: {<<: *runs, bundle: go-build, reason: compiles the project, style: words, flags: &go_flags {
      -o -coverprofile -cpuprofile -memprofile: write, -C: directory, -run -bench -tags -ldflags -gcflags: data,
      -exec -toolexec -vettool: {value: data, stem: none}}}
    test: {<<: *tests, bundle: go-build, style: words, flags: *go_flags}
    run generate vet list doc: {<<: *runs, bundle: go-build, style: words, flags: *go_flags}
    tool: {<<: *runs, stem: 1}
    fmt fix clean: *edits
    version help: argument
    env: {style: words, switches: -json -changed, flags: {-w -u --w --u: {level: dangerous, reason: changes settings for all your projects}}}
    get: &go_fetches {<<: *fetches, bundle: go}
    mod work: {subcommands: {tidy download vendor sync: *go_fetches, init edit use graph why verify: *edits}}
    install: {<<: *global, bundle: go-build, implies: {write: ~/go/bin}}
  examples:
    go test -run A ./...: caution stem:go,test !net:all
    go build -o /srv/a .: caution write:/srv/a
    go env GOPATH: safe
    go env -w A=b: dangerous
    go mod tidy: caution !net:all
    go install a@latest: dangerous
gofmt gofumpt:
  {style: words, operands: read, switches: -l -d -s -e, flags: {-r: data, -w: {level: caution, operands: write, reason: reformats files}},
   examples: {gofmt -l .: safe, gofmt -w a.go: caution write:a.go}}
goimports golangci-lint staticcheck gopls gotestsum ginkgo mockgen dlv gosec: {<<: *runs, examples: {golangci-lint run: caution}}
govulncheck: {<<: *fetches, reason: looks up known vulnerabilities, examples: {govulncheck ./...: caution !net:all}}
goreleaser:
  {level: dangerous, net: all, runs_code: true, reason: publishes a release, switches: --snapshot,
   cases: [{first: build check init, <<: *runs, stem: 1}, {with: --snapshot, <<: *runs}],
   examples: {goreleaser check: caution, goreleaser release: dangerous}}
