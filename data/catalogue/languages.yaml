# The JVM, Ruby, Perl, PHP, .NET and other languages.

_shared:
  - &runs {runs_code: true, operands: argument}
  - &builds {<<: *runs, reason: runs the project's build}
  - &tests {<<: *runs, reason: runs the project's tests}
  - &edits {writes_workspace: true, operands: argument, reason: changes the project's files}
  - &installs {<<: *runs, reason: downloads and installs packages}
  - &global {level: dangerous, runs_code: true, reason: changes what is installed for all your projects}
  - &publishes {level: dangerous, net: all, runs_code: true, reason: changes a published package}
  - &empties {wipes: true, runs_code: true, reason: empties the database}
  - &interpreter {operands: script argument, stdin: code, stem: 1}
  - &inline {value: code, operands: argument, keep: true}

java:
  <<: *runs
  style: words ordered
  stem: 1
  info: -version --version -help --help
  flags: {-cp -classpath --class-path -p --module-path: data, -jar: {value: script, last: true, stem: none}}
  examples: {java -version: safe, java -cp a Main: "caution stem:java,Main", java -jar a.jar: caution}
javac kotlinc scalac javadoc:
  {<<: *runs, reason: compiles code, style: words, info: -version --version --help, flags: {-d: write}, examples: {javac -d /srv/o A.java: caution write:/srv/o}}
jar javap jdeps jlink jshell kotlin scala groovy clojure|clj ktlint: {<<: *runs, examples: {jar tf a.jar: caution}}
mvn|mvnw|mvnd gradle|gradlew sbt ant lein mill:
  <<: *builds
  style: any-path words
  info: none
  cases:
    - {any: "deploy deploy:* *:deploy release:perform publish publishSigned publishPlugins *:publish publishAll*", <<: *publishes}
    - {any: "flyway:clean *flywayClean liquibase:dropAll", <<: *empties}
  examples: {./gradlew test: caution stem:gradle !net:all, mvn -q verify: caution stem:mvn, mvn clean deploy: dangerous, mvn flyway:clean: dangerous}

perl:
  <<: *interpreter
  info: --version -v -V
  switches: -n -p -a -l -w -W -c -s -t -T -NUM
  flags: {-e -E: {value: code, keep: true}, -I: argument, -M -m -F -C -i: "data?"}
  cases:
    - {without: -e -E -i}
    - {without: -e -E, operands: script write}
    - {with: -i, operands: write}
    - {operands: argument}
  examples: {perl -e 1: caution, perl -pi -e s/a/b/ /srv/c: caution write:/srv/c, perl a.pl: "caution stem:perl,a.pl", perl -v: safe}
ruby|jruby:
  {<<: *interpreter, info: --version -v, switches: -n -p -a -l -w -c, flags: {-e: *inline, -I -r: argument, -i -W: "data?", -C: directory},
   examples: {ruby -Itest a.rb: "caution stem:ruby,a.rb"}}
php:
  {<<: *interpreter, info: --version -v -m -i --ini, switches: -l -n, flags: {-r: *inline, -d: data, -c -t: argument, -S: listen},
   examples: {php -v: safe, php a.php: "caution stem:php,a.php"}}
lua|lua5.[0-9] luajit Rscript julia elixir escript runghc|runhaskell ocaml tclsh guile racket irb:
  {<<: *interpreter, flags: {-e: *inline}, examples: {lua a.lua: "caution stem:lua,a.lua"}}
R iex erl ghci: {<<: *runs, examples: {R CMD check .: caution}}
rspec cucumber prove phpunit pest behat busted: {<<: *tests, info: none, examples: {rspec spec: caution stem:rspec}}
rubocop standardrb brakeman srb phpstan psalm phpcs phpcbf php-cs-fixer rector swiftlint swiftformat hlint ormolu luacheck:
  {<<: *runs, info: none, reason: checks or rewrites code with the project's config and plugins, examples: {rubocop -a: caution}}
bundle|bundler:
  runs_code: true
  reason: downloads and installs packages
  info: --version -v
  subcommands:
    exec: {runs_code: true, operands: command, reason: runs in the project's environment}
    install update add remove lock outdated cache: *installs
    list show info check config init binstubs clean platform gem: *runs
  examples: {bundle exec rspec: caution stem:rspec !net:all, bundle install: caution !net:all}
rake rails artisan jekyll:
  <<: *runs
  style: any-path
  info: none
  stem: 1
  cases:
    - any: >-
        db:drop* db:reset db:reset:* db:purge* db:migrate:reset db:schema:load* db:structure:load* db:truncate_all db:seed:replant
        db:wipe migrate:fresh migrate:refresh migrate:reset
      <<: *empties
    - {first: db:migrate, any: VERSION=0, <<: *empties}
    - {any: release, <<: *publishes}
  examples:
    bin/rails test: caution stem:rails,test
    rake db:drop: dangerous
    bundle exec rails db:schema:load: dangerous
    ruby bin/rails db:migrate VERSION=0: dangerous
    bin/rails db:migrate: caution
    php artisan migrate:fresh --seed: dangerous
    ./vendor/bin/sail artisan db:wipe: dangerous
    php artisan migrate:status: caution
gem:
  info: --version -v
  subcommands:
    list info contents which environment|env: {switches: -l -a -d -i -e --local, flags: {-r -b --remote --both: {level: caution, reason: asks a package registry}}}
    search fetch outdated: {writes_workspace: true, reason: asks a package registry}
    build unpack: *builds
    install|i uninstall update cleanup pristine: *global
    push yank owner signin: *publishes
  examples: {gem list: safe, gem install a: dangerous, gem push a.gem: dangerous}
cpan cpanm luarocks opam ghcup: {<<: *global, examples: {cpanm A: dangerous}}
composer:
  runs_code: true
  reason: loads the project's plugins
  flags: {-d --working-dir: directory}
  switches: -n -q --no-interaction --quiet
  subcommands:
    install|i update|u require remove create-project outdated audit: *installs
    run-script|run exec: {<<: *runs, style: runner, stem: 1, info: none}
    test show|info validate dump-autoload|dumpautoload why config init: {<<: *runs, info: none}
    global self-update: *global
  examples: {composer install: caution !net:all, composer global require a: dangerous}

dotnet:
  info: --version --info --list-sdks --list-runtimes --help
  subcommands:
    build test run clean pack publish format watch msbuild new sln list remove: *builds
    restore add: *installs
    tool: {<<: *installs, style: runner, stem: 1, flags: {-g --global: *global}}
    workload: *global
    nuget: {<<: *installs, stem: 1, cases: {first: push delete, <<: *publishes}}
    ef: &ef {<<: *runs, stem: 2, flags: {-p -s -c --project --startup-project --context: argument}, cases: {first: database, any: drop 0, <<: *empties}}
  examples: {dotnet --info: safe, dotnet publish: caution, dotnet nuget push a: dangerous,
             dotnet ef database drop -f: dangerous, dotnet ef database update 0: dangerous, dotnet ef database update: caution}
dotnet-ef: {<<: *ef, level: unknown, stem: 1, examples: {dotnet tool run dotnet-ef database drop: dangerous}}
msbuild swiftc ghc erlc ocamlopt nim: {<<: *runs, reason: compiles code, examples: {ghc a.hs: caution}}
swift:
  <<: *interpreter
  subcommands: {build test run format: *builds, package: {<<: *builds, stem: 1, cases: {first: resolve update, <<: *installs}}}
  examples: {swift test: "caution stem:swift,test", swift package resolve: caution !net:all}
zig:
  subcommands: {version env targets zen: data, build test run build-exe build-lib build-obj cc c++ translate-c: *builds, fmt init: *edits, fetch: *installs}
  examples: {zig version: safe, zig build test: "caution stem:zig,build"}
mix rebar3:
  <<: *builds
  switches: --all
  stem: 1
  cases:
    - {any: hex.publish hex.retire publish, <<: *publishes}
    - {any: "ecto.drop* ecto.reset* ash.reset* ash_postgres.drop*", <<: *empties}
    - {first: ecto.rollback, with: --all, <<: *empties}
    - {first: archive.install escript.install local.hex local.rebar, <<: *global}
    - {first: deps.get deps.update get-deps upgrade hex.outdated, <<: *installs}
  examples: {mix test: "caution stem:mix,test", mix deps.get: caution !net:all, mix hex.publish: dangerous,
             "mix do ecto.drop, ecto.create": dangerous, mix ecto.rollback --all: dangerous, mix ecto.migrate: caution}
cabal stack dune:
  <<: *builds
  stem: 1
  cases: [{first: upload, <<: *publishes}, {first: install setup upgrade, <<: *global}, {first: update get, <<: *installs}]
  examples: {cabal test: "caution stem:cabal,test", stack upload .: dangerous}
dart flutter:
  <<: *builds
  stem: 1
  cases: [{any: publish, <<: *publishes}, {any: global, <<: *global}, {first: pub, <<: *installs, stem: 2}]
  examples: {dart test: caution, dart pub get: caution !net:all, dart pub publish: dangerous}
