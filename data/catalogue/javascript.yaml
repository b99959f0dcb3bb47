# JavaScript runtimes, package managers and tools.

_shared:
  - &runs {runs_code: true, operands: argument}
  - &script {<<: *runs, info: none, reason: runs a script of the project}
  - &named_script {<<: *script, style: runner, stem: 1, operands: data argument}
  - &edits {writes_workspace: true, operands: argument, reason: changes the project's files}
  - &global {level: dangerous, runs_code: true, reason: changes what is installed for all your projects}
  - &installs
    <<: *runs
    info: none
    bundle: npm
    reason: downloads and installs packages
    switches: --offline
    flags: {-g --global: *global, --location: {<<: *global, value: data, only: global}, --registry: url}
  - &queries {level: caution, bundle: npm-registry, reason: asks a package registry}
  - &publishes {level: dangerous, net: all, runs_code: true, reason: changes a published package}
  - &credentials {level: dangerous, net: all, reason: handles credentials}
  - &settings {runs_code: true, subcommands: {get list|ls: *runs, set delete|rm edit fix: {level: dangerous, reason: changes settings for all your projects}}}
  - &wraps {runs_code: true, operands: command, reason: runs one of the project's tools}
  - &exec
    <<: *wraps
    switches: -q --quiet --no --no-install --offline --prefer-offline --bun -y --yes
    bundle: npx
    flags: {-p --package: {value: data, stem: none}, -c --call: shell, --registry: url}
  - &downloads {<<: *exec, bundle: npm-registry, reason: downloads a tool and runs it}
  - &bare_name {style: runner, level: unknown, runs_code: true, operands: data argument, stem: 1, reason: runs a script or a program by that name}
  - &script_name {first: "*:*", runs_code: true, reason: runs a script of the project}
  # These managers run a script, or else a tool, by its bare name.
  - &manager_commands
    run|run-script: *named_script
    test|t start build dev lint format fmt check typecheck type-check preview serve watch clean coverage tsc eslint jest vitest: *script
    install|i add remove|rm|uninstall update|up|upgrade dedupe fetch import rebuild prune create: *installs
    list|ls why licenses bin root pack init version patch patch-commit store cache pm: {<<: *runs, info: none, stem: 1}
    outdated audit info|view search: {<<: *queries, runs_code: true}
    link unlink global self-update setup: *global
    publish unpublish deprecate: *publishes
    login logout: *credentials
    config: *settings

node|nodejs:
  operands: script argument
  stdin: code
  stem: 1
  info: --version -v --help -h
  switches: --no-warnings --enable-source-maps --expose-gc --watch --experimental-* --trace-* --max-old-space-size -c --check
  flags:
    -e -p --eval --print: {value: code, operands: argument, keep: true}
    -r --require --import --loader --experimental-loader: {value: argument, runs_code: true, stem: none}
    --env-file: key
    --input-type: data
    --test: {runs_code: true, keep: true, operands: argument}
    --run: {value: data, runs_code: true, stem: none}
  examples: {node -v: safe, node a.js: "caution stem:node,a.js"}
tsx ts-node vite-node babel-node zx nodemon:
  {operands: script argument, stdin: code, stem: 1, flags: {-e --eval: {value: code, keep: true}}, examples: {tsx a.ts: "caution stem:tsx,a.ts"}}
npm:
  style: inherit
  info: --version -v --help
  switches: -s -l -a -p --silent --json --long --all --parseable --workspaces --if-present --quiet
  flags: {--prefix -C: directory, -w --workspace --loglevel --depth --omit: data, --logs-dir --cache: write, -g --global: *global}
  subcommands:
    run|run-script: *named_script
    test|t start stop restart: *script
    exec|x: *exec
    install|i|add ci update|up uninstall|remove|rm|un dedupe prune install-test create: *installs
    ls|list root prefix explain|why query: {switches: -g --global}
    view|info|show search outdated ping whoami doctor: *queries
    audit: {<<: *queries, cases: {first: fix, runs_code: true, stem: 1, reason: installs packages}}
    pack rebuild init: *runs
    version: {cases: {count: 1+, <<: *runs, reason: changes the version and commits it}}
    pkg: {subcommands: {get: data, set delete fix: *edits}}
    cache: {level: caution, stem: 1, reason: changes its cache}
    config|c: *settings
    link|ln: *global
    publish unpublish deprecate dist-tag owner access: *publishes
    login|adduser logout token: *credentials
  examples:
    npm -s run build -- -x: caution stem:npm,run,build !net:all
    npm i: caution stem:npm,install !net:all
    npm i -g a: dangerous
    npm -g install a: dangerous
    npm ls -g --depth=0: safe
    npm exec -- tsc: caution stem:tsc
    npm publish: dangerous
    npm odd: unknown
npx: {<<: *exec, examples: {npx node x.js: caution, npx -y node x.js: caution !net:all, npx tsc -b: caution stem:tsc !net:all}}
pnpx bunx: {<<: *exec, examples: {bunx eslint .: caution stem:eslint}}
pnpm:
  <<: *bare_name
  cases: *script_name
  info: --version -v --help
  switches: -r -w -s --recursive --workspace-root --silent --parallel --stream --if-present
  flags: &manager_flags {-C --dir --cwd: directory, -F --filter --reporter: data, -g --global: *global}
  subcommands: {<<: *manager_commands, exec: *wraps, dlx: *downloads}
  examples:
    pnpm -F a build: caution stem:pnpm,build
    pnpm lint:css: caution stem:pnpm,lint:css
    pnpm odd: unknown
    pnpm prisma migrate reset --force: dangerous
    pnpm --filter api --odd prisma migrate reset: dangerous
    pnpm dlx prisma@6 migrate reset: dangerous
    pnpm prisma migrate status: unknown
    pnpm add prisma reset: caution
    pnpm reboot: unknown
    pnpm exec vitest run: caution stem:vitest
    pnpm add -g a: dangerous
yarn|yarnpkg:
  <<: *bare_name
  info: none # the project can name a yarn of its own
  bundle: yarn
  switches: -s --silent --frozen-lockfile --immutable --offline --version -v --help
  flags: *manager_flags
  cases:
    - {count: 0, with: --version -v --help, runs_code: true, stem: none}
    - {count: 0, runs_code: true, reason: downloads and installs packages}
    - *script_name
  subcommands:
    <<: *manager_commands
    exec: *wraps
    dlx: *downloads
    workspace workspaces: {<<: *script, style: runner, stem: none, cases: {any: publish, <<: *publishes}}
    npm: {<<: *queries, stem: 1, cases: {first: publish tag login logout, <<: *publishes}}
  examples: {yarn: caution !net:all, yarn test: "caution stem:yarn,test !net:all", yarn npm publish: dangerous,
             yarn workspace api prisma migrate reset: dangerous, yarn run knex migrate:latest: caution}
bun:
  operands: script argument
  stem: 1
  info: --version -v --revision --help
  switches: --bun --watch --hot --silent
  flags: {<<: *manager_flags, -e -p --eval --print: {value: code, keep: true}}
  subcommands: {<<: *manager_commands, x: *exec}
  examples: {bun a.ts: "caution stem:bun,a.ts", bun test: "caution stem:bun,test", bun publish: dangerous, bun prisma migrate reset: dangerous}
deno:
  stdin: code
  info: --version -V --help
  switches: -q --quiet
  subcommands:
    run task serve: *named_script
    test bench check lint fmt doc info compile coverage eval repl init: *runs
    install|i add remove uninstall cache outdated: *installs
    upgrade: *global
    publish deploy: *publishes
  examples: {echo 1 | deno: caution, deno task a: "caution stem:deno,task,a", deno publish: dangerous}
corepack nvm fnm volta:
  subcommands:
    ls|list current which: data
    use: {level: caution, reason: switches the version of node}
    ls-remote: {level: caution, reason: lists the versions to download}
    install uninstall enable disable prepare alias default: *global
  examples: {nvm ls: safe, corepack enable: dangerous}
tsc vue-tsc tsgo: {<<: *edits, reason: compiles TypeScript, style: words, info: --version -v --help, flags: {--outDir --outFile: write},
  examples: {tsc --noEmit: caution stem:tsc, tsc -v: safe}}
eslint prettier stylelint oxlint standard xo markdownlint markdownlint-cli2 commitlint knip lint-staged dprint:
  {<<: *runs, reason: checks or rewrites code with the project's config and plugins, examples: {prettier --check .: caution}}
jest vitest mocha ava tap jasmine karma nyc c8:
  {<<: *runs, reason: runs the project's tests, info: --version, examples: {jest a: caution stem:jest}}
webpack rollup esbuild parcel tsup swc babel postcss tailwindcss sass typedoc node-gyp wasm-opt:
  {<<: *runs, reason: runs the project's build, info: --version, examples: {webpack --mode production: caution}}
vite next nuxt astro ng nest svelte-kit storybook biome turbo nx lerna changeset gulp grunt expo wasm-pack:
  <<: *runs
  info: none
  stem: 1
  cases: [{first: publish release deploy, <<: *publishes}, {first: run run-many exec, runs_code: true, stem: 2}]
  examples: {next build: "caution stem:next,build", turbo run a: "caution stem:turbo,run,a", lerna publish: dangerous}
playwright cypress:
  {<<: *runs, stem: 1, cases: {first: install install-deps, runs_code: true, reason: downloads browsers},
   examples: {playwright test: caution !net:all, playwright install: caution !net:all}}
