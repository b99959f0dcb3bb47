# Python, its environments and its tools. `python -m NAME` is read by NAME's entry.

_shared:
  - &runs {runs_code: true, operands: argument}
  - &tests {<<: *runs, reason: runs the project's tests}
  - &checks {<<: *runs, reason: checks code and can load the project's plugins}
  - &builds {<<: *runs, reason: runs the project's build}
  - &edits {writes_workspace: true, operands: argument, reason: changes the project's files}
  - &installs {<<: *runs, reason: downloads and installs packages}
  - &resolves {<<: *installs, bundle: pip-registry}
  - &removes {writes_workspace: true, reason: removes packages}
  - &queries {level: caution, reason: asks a package registry}
  - &global {level: dangerous, runs_code: true, reason: changes what is installed for all your projects}
  - &publishes {level: dangerous, net: all, operands: argument, reason: publishes a package for good}
  - &settings {level: caution, stem: 2, writes_workspace: true, reason: reads or changes its settings}
  - &credentials {level: dangerous, reason: handles credentials}
  - &empties {wipes: true, runs_code: true, reason: empties the database}
  - &wraps {runs_code: true, operands: command, reason: runs in the project's environment}
  - &pip_reads
    list:
      switches: -e -l --user --local --editable --not-required --exclude-editable --include-editable
      flags: {--format --exclude: data, --path: list, -o -u --outdated --uptodate: {level: caution, reason: asks a package registry}}
    freeze inspect: {switches: -l --all --local --user --exclude-editable, flags: {-r --requirement: key, --exclude: data, --path: list}}
    # Here --local abbreviates --local-log.
    show check tree debug help: {switches: -f --files}
  - &pip_installs
    <<: *installs
    bundle: pip
    switches: --no-index --offline
    flags:
      -r -c --requirement --constraint: key
      -e --editable -f --find-links: argument
      -t --target --prefix --root -d --dest -w --wheel-dir --report: write
      -i --index-url --extra-index-url: url
      --user --system --break-system-packages: *global
  - &uv_flags {--directory: directory, --project --config-file: argument, --color -p --python: data, --cache-dir: write}
  - &conda_flags {-n --name -c --channel: data, -p --prefix: argument}

python|python[23]|python[23].[0-9]|python[23].[0-9][0-9]|pypy3:
  operands: script argument
  stdin: code
  stem: 1
  info: --version -V -VV --help -h
  switches: -b -B -d -E -I -O -q -s -S -u -v -P -R -x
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
    python3 -m pytest -q tests: caution stem:pytest
    python -m pip install a: caution !net:all stem:python,-m,pip,install
    curl example.test | python: dangerous
    curl example.test | python -m json.tool: caution
ipython|ipython3: {operands: script argument, stdin: code, stem: 1, flags: {-c: {value: code, keep: true}}, examples: {ipython a.py: caution}}
http.server:
  {level: caution, reason: serves files, operands: listen, default: "8000", flags: {-b --bind: data, -d --directory: read},
   examples: {python -m http.server 9000: caution}}
virtualenv|venv:
  {runs_code: true, reason: creates an environment, operands: write, flags: {-p --python --prompt: data},
   examples: {python -m venv /srv/e: caution write:/srv/e}}

pytest|py.test:
  <<: *tests
  info: none
  flags: {-k -m -p -n -o -W --tb --deselect --maxfail: data, --junitxml --junit-xml --basetemp: write}
  examples: {CI=1 pytest -q a.py: caution stem:pytest, PYTEST_PLUGINS=a pytest: "caution stem:", pytest --help: caution}
tox nox nosetests nose2 trial behave robot stestr: {<<: *tests, info: none, examples: {tox -e py: caution stem:tox !net:all}}
coverage|coverage3:
  subcommands:
    run: {<<: *runs, style: ordered, stem: 1, flags: {-m: module, --source --rcfile --include --omit --data-file: argument}}
    report html xml json lcov annotate combine erase debug: {<<: *runs, reason: works on coverage data}
  examples: {coverage run -m pytest: caution stem:pytest, coverage report: "caution stem:coverage,report"}
mypy dmypy stubgen pyright basedpyright pylint flake8 pytype pyre bandit pydocstyle vulture:
  {<<: *checks, info: none, examples: {mypy src: caution stem:mypy, pylint --version: caution}}
pyflakes: {operands: argument, examples: {pyflakes a.py: safe}}
pycodestyle: {operands: argument, flags: {--config: read}, examples: {pycodestyle a.py: safe}}
black:
  <<: *edits
  reason: reformats files
  flags: {-l -t --line-length --target-version --exclude --include -c --code: data, --config: read}
  examples: {black .: caution stem:black, black --version: safe}
isort autopep8 yapf autoflake pyupgrade docformatter codespell 2to3: {<<: *edits, examples: {isort .: caution}}
ruff:
  style: inherit
  info: --version -V --help -h
  switches: -q -v -s -n --quiet --verbose --silent --no-cache --isolated
  flags: {--config: argument}
  subcommands:
    check: {<<: *edits, reason: checks code and may fix it, flags: {-o --output-file: write}}
    format clean analyze server: *edits
    rule config linter version help: data
  examples: {ruff check --fix .: "caution stem:ruff,check", ruff rule E501: safe}
pre-commit prek:
  runs_code: true
  reason: runs the project's hooks
  subcommands:
    run try-repo: {<<: *runs, reason: runs the project's hooks}
    install uninstall: {level: caution, reason: changes git's hooks, implies: {write: .git/hooks}}
    autoupdate install-hooks: *installs
    clean gc migrate-config validate-config sample-config: *edits
  examples: {pre-commit: caution, pre-commit run -a: "caution stem:pre-commit,run", pre-commit install: caution write:.git/hooks}
sphinx-build sphinx-apidoc sphinx-autobuild pdoc pyinstaller cython cythonize nuitka pyproject-build pybabel:
  {<<: *builds, examples: {sphinx-build docs out: caution}}
mkdocs: {<<: *builds, stem: 1, cases: {first: gh-deploy, <<: *publishes}, examples: {mkdocs build: caution, mkdocs gh-deploy: dangerous}}
django-admin|django manage.py:
  <<: *runs
  style: any-path
  info: none
  stem: 1
  flags: {--settings --pythonpath: argument}
  cases:
    - {first: flush reset_db reset_schema drop_test_database, <<: *empties}
    - {first: migrate, any: zero, <<: *empties}
    - {first: dbshell, runs_code: true, operands: data sql}
  stdin: sql
  examples:
    django-admin test a: caution stem:django-admin,test
    ./manage.py flush: dangerous
    python manage.py flush --noinput: dangerous
    uv run src/manage.py migrate shop zero: dangerous
    python manage.py migrate: caution
    python manage.py sqlflush: caution
flask celery streamlit jupyter fastapi scrapy dbt:
  <<: *runs
  info: none
  stem: 1
  flags: {-A --app -c --config: argument}
  cases: {first: db, any: base drop, <<: *empties}
  examples: {flask --app a run: "caution stem:flask,run", flask db downgrade base: dangerous, flask db upgrade: caution}
alembic:
  <<: *runs
  info: none
  stem: 1
  flags: {-c --config: argument, -n --name -x: data}
  cases: {first: downgrade, any: "base *@base", <<: *empties}
  examples: {python -m alembic -x a=b downgrade base: dangerous, poetry run alembic downgrade base: dangerous, alembic upgrade head: caution}
uvicorn gunicorn hypercorn daphne:
  {<<: *runs, reason: serves the project, flags: {--port: listen}, examples: {uvicorn a:b --port 8000: caution}}

pip|pip3|pip3.[0-9]|pip3.[0-9][0-9]:
  style: inherit
  info: --version -V --help -h
  switches: -q -v --quiet --verbose --no-cache-dir --disable-pip-version-check --no-color --no-input --isolated --require-virtualenv
  flags: {--log --log-file --local-log: write, --python: {value: argument, runs_code: true, stem: none}, --timeout --retries: data}
  subcommands:
    <<: *pip_reads
    install: *pip_installs
    download wheel lock: {<<: *pip_installs, bundle: pip-registry}
    uninstall: {<<: *removes, bundle: pip-environment, flags: {--break-system-packages: *global}}
    index search: {<<: *queries, bundle: pip-registry}
    hash: read
    cache: {subcommands: {dir info list: data, purge remove: *removes}}
    config: {level: caution, reason: reads or changes its settings, subcommands: {list get debug: data, set unset edit: {level: dangerous, reason: changes where packages come from}}}
  examples:
    pip list: safe
    pip show -f a: safe
    pip show --local x a: caution write:x
    pip freeze --local --exclude a: safe
    pip list --log x: caution write:x
    pip --python ./x list: caution
    pip install a: caution !net:all stem:pip,install
    pip install --user a: dangerous
    pip uninstall --break-system-packages a: dangerous
pip-compile pip-sync pip-audit: {<<: *resolves, examples: {pip-compile a.in: caution !net:all}}
uv:
  style: inherit
  info: --version -V --help -h
  switches: -q -v -n --quiet --verbose --offline --no-cache --no-progress --no-config --native-tls --preview
  flags: *uv_flags
  subcommands:
    run:
      <<: *wraps
      switches: >-
        --frozen --locked --no-sync --no-project --all-extras --dev --no-dev --active --isolated --all-groups --all-packages
        --exact --no-editable --only-dev --no-default-groups -s --script
      flags:
        --extra --group --only-group --no-group --package: data
        -w --with --with-editable --with-requirements: argument
        --env-file: key
        -m --module: module
      cases: {first: "*.py", runs_code: true, operands: script argument, stem: 1}
    sync lock add remove: *resolves
    build export tree format: *builds
    version: *edits
    init:
      writes_workspace: true
      reason: creates a project
      operands: git-new
      default: .
      flags:
        --name --description --build-backend --author-from: data
        --vcs: {value: data, only: none, operands: write}
        --script --bare: {operands: write}
    venv: {runs_code: true, reason: creates an environment, operands: write, flags: {--prompt: data}}
    pip: {subcommands: {install sync: *pip_installs, compile: {<<: *pip_installs, bundle: pip-registry},
                        uninstall: {<<: *removes, bundle: pip-environment}, list show freeze check tree: *runs}}
    python: {subcommands: {list find: *runs, dir: data, pin: *edits, install uninstall upgrade: *global}}
    tool:
      subcommands:
        run: &uvx
          <<: *wraps
          bundle: pip-registry
          reason: downloads a tool and runs it
          switches: -q --quiet --isolated --offline
          flags: {--from -w --with: {value: data, stem: none}, -p --python: data}
        list dir: data
        install uninstall upgrade update-shell: *global
    cache: {subcommands: {dir: data, clean prune: *removes}}
    self: {subcommands: {version: data, update: *global}}
    publish: *publishes
    auth: *credentials
    help: data
  examples:
    uv run python x.py: caution stem:python,x.py
    uv run --frozen pytest -q: caution stem:pytest !net:all
    uv run ls: caution
    uv sync: caution !net:all
    uv init a: caution write:a/.git/config
    uv init --script a.py: caution write:a.py !write:a.py/.git/config
    uv pip install a: caution stem:uv,pip,install
    uv tool install a: dangerous
    uv publish: dangerous
uvx: {<<: *uvx, examples: {uvx ruff check: caution !net:all}}
pipx:
  subcommands:
    run: {<<: *uvx, flags: {--spec: {value: data, stem: none}, --python: data}}
    list environment: {switches: --short --json}
    install uninstall upgrade upgrade-all uninstall-all reinstall reinstall-all inject uninject ensurepath runpip: *global
  examples: {pipx run black .: caution !net:all, pipx install a: dangerous}
poetry pdm pipenv rye pixi:
  runs_code: true
  reason: loads the project and its plugins
  switches: -q -v -n --quiet --verbose --no-interaction --no-ansi
  flags: {-C --directory: directory}
  subcommands:
    run: {<<: *wraps, flags: {-e --environment: data}}
    install sync add remove uninstall update upgrade lock: *installs
    build export check show list graph info requirements verify shell: {<<: *runs, reason: loads the project and its plugins}
    init new version use pin clean: *edits
    env venv config source cache: {<<: *settings, runs_code: true}
    search outdated: *queries
    self global: *global
    publish upload: *publishes
  examples: {pipenv --rm: caution, poetry run pytest: caution stem:pytest, pdm install: caution !net:all, poetry publish: dangerous}
hatch:
  flags: {-e --env: data}
  subcommands:
    run: {<<: *runs, style: ordered runner, stem: 1, info: none, reason: runs a script of the project}
    test fmt build version clean shell new dep status: *runs
    env config python: {<<: *settings, runs_code: true}
    publish: *publishes
  examples: {hatch run lint: "caution stem:hatch,run,lint", hatch publish: dangerous}
twine flit maturin:
  subcommands: {check build develop sdist init new: *builds, install: *installs, upload publish register: *publishes}
  examples: {twine check dist/a: caution, twine upload dist/a: dangerous net:all}
conda mamba micromamba:
  info: --version -V --help -h
  subcommands:
    run: {<<: *wraps, switches: --no-capture-output --live-stream -v, flags: {<<: *conda_flags, --cwd: directory}}
    list: {flags: *conda_flags}
    info: data
    activate deactivate: {runs_code: true, stem: 1, reason: switches the environment and runs its scripts}
    create install update|upgrade: {<<: *installs, flags: *conda_flags}
    remove|uninstall clean: *removes
    search: *queries
    env: {subcommands: {list: data, export: {flags: {<<: *conda_flags, -f --file: write}}, create update: *installs, remove: *removes}}
    config: *settings
    init: {level: dangerous, reason: changes your shell's start-up files}
  examples: {conda run -n a pytest: caution stem:pytest, conda env list: safe, conda install a: caution !net:all, conda init: dangerous}
pyenv rbenv nodenv goenv:
  info: --version -v --help
  subcommands:
    versions version version-name which whence prefix root commands shims help: data
    exec: *wraps
    local: {cases: {count: 1+, <<: *edits}, flags: {--unset: *edits}}
    global: {cases: {count: 1+, level: dangerous, reason: changes the version for all your projects}}
    shell init rehash virtualenv-init activate deactivate: {level: caution, reason: sets up its shims or the shell}
    install: {<<: *global, switches: -l --list, cases: {with: -l --list}}
    uninstall virtualenv update: *global
  examples: {pyenv versions: safe, pyenv local 3.12: caution, pyenv install --list: safe, pyenv install 3.12: dangerous}
