# git. `git:` names what a subcommand writes in the git directory. For git-remote and git-new, the
# default "@" is the one that git would choose.

_shared:
  - &diff_switches >-
    -p -u -s -w -b -z -R -a -W -c -r -t -m -NUM --patch --no-patch --raw --numstat --shortstat --summary --name-only
    --name-status --check --cached --staged --no-color --no-ext-diff --no-textconv --no-renames --no-prefix --binary
    --full-index --exit-code --quiet --text --minimal --patience --histogram --ignore-all-space --ignore-space-change
    --ignore-space-at-eol --ignore-blank-lines --ignore-cr-at-eol --function-context --compact-summary --merge-base
    --patch-with-stat --pickaxe-regex --pickaxe-all --cc --root --no-commit-id --find-copies-harder
    -D --irreversible-delete --patch-with-raw --indent-heuristic --no-indent-heuristic --cumulative --no-color-moved
    --no-relative --base --ours --theirs --default-prefix --no-diff-merges --combined-all-paths
  - &log_switches >-
    -i -E -F -P -g -q --oneline --graph --all --reverse --follow --merges --no-merges --first-parent --abbrev-commit
    --no-abbrev-commit --no-decorate --date-order --topo-order --author-date-order --all-match --invert-grep --left-right
    --left-only --right-only --cherry --cherry-pick --cherry-mark --ancestry-path --full-history --simplify-by-decoration
    --simplify-merges --source --parents --children --count --not --boundary --walk-reflogs --regexp-ignore-case
    --extended-regexp --fixed-strings --relative-date --no-notes --objects --full-diff
    --basic-regexp --perl-regexp --reflog --merge --dense --sparse --show-pulls --remove-empty --ignore-missing --do-walk
    --log-size --clear-decorations --no-expand-tabs --no-min-parents --no-max-parents --no-show-signature --use-mailmap
  - &log_flags
    -n -S -G -L -I --max-count --skip --since --after --until --before --author --committer --grep --date: data
    --diff-filter --diff-algorithm --src-prefix --dst-prefix --stat-width --exclude --min-parents --max-parents: data
    -U -M -C -B --unified --stat --dirstat --color --color-words --color-moved --word-diff --pretty --format --decorate: data?
    --abbrev --branches --tags --remotes --relative --find-renames --find-copies --submodule --no-walk --ignore-submodules: data?
    --decorate-refs --decorate-refs-exclude --since-as-filter --grep-reflog --glob --encoding --diff-merges --find-object: data
    --anchored --word-diff-regex --color-moved-ws --ws-error-highlight --ignore-matching-lines --inter-hunk-context --line-prefix: data
    --notes --expand-tabs --show-linear-break --dirstat-by-file --break-rewrites: data?
    --output: write
    --no-index: {operands: read}
    --ext-diff --textconv --show-signature: {runs_code: true, reason: runs a configured program}
  - &history {operands: argument, switches: [*diff_switches, *log_switches], flags: *log_flags}
  - &changes {git: data, writes_workspace: true, operands: argument}
  - &discards {level: dangerous, reason: discards uncommitted work}
  - &rewrites {level: dangerous, git: data, writes_workspace: true, reason: discards history}
  - &runs {value: data, level: unknown, runs_code: true, stem: none, reason: is told to run another program}
  - &messages {-m --message --author --date -C -c --fixup --squash --cleanup --trailer: data, -F --file -t --template: read}
  - &selectors {--sort --format --points-at --count: data, --contains --no-contains --merged --no-merged --color --column --abbrev: "data?"}
  - &fetching
    --depth --deepen --filter -j --jobs -s -X --strategy --strategy-option --shallow-since: data
    --upload-pack: *runs
    --all: {level: caution}
    --multiple: {operands: git-remote}
    --recurse-submodules: data?
    --set-upstream: {git: config}

git:
  style: git
  bundle: git
  info: --version --help -v -h
  switches: -P --no-pager --no-optional-locks --no-replace-objects --literal-pathspecs --bare
  flags:
    -C: directory
    -c:
      <<: *runs
      reason: is given a setting that can run another program
      except: >-
        user.name=* user.email=* color.* advice.* core.quotepath=* core.quotePath=* core.autocrlf=* core.pager=cat
        core.pager= core.editor=true init.defaultBranch=* init.defaultbranch=* commit.gpgsign=false commit.gpgSign=false
        tag.gpgsign=false pull.rebase=* pull.ff=* merge.ff=* diff.renames=* diff.noprefix=* log.date=* gc.auto=*
    --config-env: *runs
    --exec-path: {<<: *runs, value: "data?"}
    --git-dir --work-tree: {value: directory, stem: none}
    -p --paginate: {runs_code: true, reason: runs a pager}
  subcommands:
    log show diff whatchanged rev-list diff-tree diff-index diff-files range-diff: *history
    shortlog: # unlike log's, its -n and --committer take no value
      operands: argument
      switches: -n -s -e -c -i -NUM --numbered --summary --email --committer --all --merges --no-merges --first-parent --reverse --not
      flags:
        --group --since --after --until --before --author --grep --date --max-count --exclude: data
        -w --format --pretty --branches --tags --remotes: data?
        --output: write
    status ls-files ls-tree check-ignore check-attr: {operands: list, flags: {-x --exclude --format: data, -X --exclude-from: read}}
    version rev-parse describe merge-base name-rev show-ref show-branch for-each-ref count-objects cherry var check-ref-format: data
    help: {switches: -a -g --all, flags: {-w --web: {runs_code: true}}}
    blame annotate:
      operands: argument
      switches: -b -c -e -f -l -n -p -s -t -w --porcelain --line-porcelain --show-email --show-name --show-number --root --first-parent
        --incremental --color-lines --color-by-age --show-stats --reverse
      flags: {-L --since --date --ignore-rev: data, -M -C --abbrev: "data?", --contents -S --ignore-revs-file: read, --output: write}
    cat-file: {switches: -p -t -s -e --batch --batch-check --batch-all-objects --batch-command --buffer --unordered --follow-symlinks -z, flags: {--textconv --filters: {runs_code: true}}}
    grep:
      operands: data argument
      switches: -n -i -l -L -w -v -c -h -H -E -F -P -I -o -q -p -W -z -a -r -NUM --cached --untracked --line-number --ignore-case
        --name-only --files-with-matches --count --word-regexp --extended-regexp --fixed-strings --and --or --not --heading --break
        --full-name --no-color --color --no-index -G --basic-regexp --perl-regexp --invert-match --only-matching --quiet --text --null
        --column --files-without-match --show-function --function-context --all-match --recurse-submodules --exclude-standard
      flags:
        -e: {value: data, operands: argument}
        -f: {value: read, operands: argument}
        -A -B -C -m --after-context --before-context --context --max-count --max-depth --threads: data
        -O --open-files-in-pager: {<<: *runs, value: "data?"}
    fsck: {switches: --full --unreachable --dangling --no-reflogs --strict --connectivity-only --verbose --name-objects --root --tags --cache, flags: {--lost-found: {git: data}}}
    hash-object: {operands: read, switches: --stdin --no-filters --literally, flags: {-t --path: data, -w: {git: data}}}
    symbolic-ref: {switches: -q --short --quiet, flags: {-d --delete: {git: data}}, cases: {count: 2+, git: data}}
    archive: {flags: {-o --output: write, --format --prefix: data, --add-file: read, --remote: git-remote, --exec: *runs}}
    reflog: {<<: *history, cases: [{first: expire delete drop, <<: *rewrites}, {first: write, git: data}]}
    patch-id stripspace check-mailmap verify-pack show-index get-tar-commit-id: argument
    verify-commit verify-tag: {runs_code: true, reason: runs the configured signature checker}

    add|stage: {git: data, operands: list, reason: stages files, switches: -f --force -A --all}
    commit: {<<: *changes, reason: records a commit, switches: --no-verify, flags: *messages}
    rm: {<<: *changes, operands: list, reason: removes files}
    mv: {<<: *changes, operands: move... into}
    merge cherry-pick revert am: {<<: *changes, flags: {-m -s -X: data, -F: read}}
    update-index read-tree write-tree commit-tree mktree mktag pack-refs repack replace rerere checkout-index: *changes
    merge-tree merge-file fast-export fast-import interpret-trailers commit-graph index-pack unpack-objects pack-objects: *changes
    update-ref: {<<: *changes, flags: {-d: *rewrites, -m: data}}
    gc: {<<: *changes, flags: {--prune: {<<: *rewrites, value: "data?", only: now all}}}
    notes: {<<: *changes, flags: {--ref: data}, subcommands: {list show: data}}
    apply: {<<: *changes, operands: read, flags: {-p --whitespace --include --exclude --directory: data},
      switches: --check --stat --numstat --summary --apply --index --cached --reverse --verbose --recount --ignore-whitespace -v -R,
      cases: {with: --check --stat --numstat --summary, without: --apply}}
    format-patch: {writes_workspace: true, flags: {-o --output-directory: write}, switches: --stdout --no-binary -NUM, cases: {with: --stdout}}
    bundle: {<<: *changes, subcommands: {create: {level: caution, operands: write data}}}
    sparse-checkout maintenance: {<<: *changes, git: config, stem: 1}
    lfs:
      <<: *changes
      stem: 1
      cases:
        - {first: pull fetch push clone lock unlock locks, <<: *changes, reason: transfers large files}
        - {first: install uninstall update, <<: *changes, git: config hooks}
        - {first: migrate prune, <<: *rewrites}
    subtree svn: {<<: *changes, stem: 1, cases: {first: add pull push fetch clone rebase dcommit, <<: *changes, net: all}}
    send-email: {level: dangerous, net: all, operands: argument, reason: sends mail in your name}
    rebase: {<<: *changes, reason: rewrites commits, flags: {-x --exec: shell, --onto -s -X: data}}
    bisect: {<<: *changes, subcommands: {run: {git: data, writes_workspace: true, operands: command}, log: data}}
    reset: {<<: *changes, flags: {--hard: *discards}}
    restore:
      <<: *changes
      flags: {-s --source: data}
      switches: -S --staged -W --worktree
      cases:
        - {with: -S --staged, without: -W --worktree, git: data}
        - {any: &everything ". ./ :/", <<: [*discards, *changes]}
    checkout:
      <<: *changes
      operands: git-branch argument
      flags:
        -b -B --orphan: {value: data, operands: git-start}
        -t --track: {value: "data?", git: config}
        -f --force: *discards
      cases: {any: *everything, <<: [*discards, *changes]}
    switch:
      <<: *changes
      operands: git-branch
      flags:
        -c -C --create --force-create --orphan: {value: data, operands: git-start}
        -t --track: {value: "data?", git: config}
        -f --force --discard-changes: *discards
    clean:
      level: dangerous
      writes_workspace: true
      reason: removes untracked files for good
      switches: -n --dry-run -d -f -x -X -q --force
      flags: {-e --exclude: data}
      cases: {with: -n --dry-run}
    stash:
      <<: *changes
      switches: -u -a -k -q -p --include-untracked --all --keep-index --staged
      flags: {-m --message: data}
      subcommands:
        list show: *history
        push save pop apply branch create store: {<<: *changes, flags: {-m --message: data}}
        drop clear: {<<: *rewrites, reason: discards stashed work}
    branch:
      switches: -a -r -v -l -q -i -f --all --remotes --verbose --list --show-current --no-color --no-track --quiet --force --ignore-case --no-abbrev --no-column
      flags:
        <<: *selectors
        -d --delete: {git: data config, reason: deletes a merged branch}
        -D: {git: data config, level: dangerous, reason: deletes a branch even if it is not merged}
        -m -M -c -C -t --move --copy --track --unset-upstream --edit-description: {git: config}
        -u --set-upstream-to: {value: data, git: config}
      cases:
        - {with: -d --delete, without: -f --force}
        - {with: -d --delete, level: dangerous, reason: deletes a branch even if it is not merged}
        - {count: 1+, without: -l --list --contains --no-contains --merged --no-merged, git: data, operands: data git-start}
    tag:
      switches: -l -i --list -NUM --ignore-case --no-column
      flags:
        <<: *selectors
        -n: data?
        -a -s -f -d --annotate --sign --force --delete: {git: data}
        -m --message -u: {value: data, git: data}
        -F --file: {value: read, git: data}
      cases: {count: 1+, without: -l --list -n --contains --no-contains --merged --no-merged, git: data}
    config:
      # Its flags end at the first operand: `git config a.b c --get` sets a.b.
      git: config
      operands: data
      reason: changes git's settings
      stem: 1
      switches: -l -z -e --list --get --get-all --get-regexp --get-urlmatch --local --worktree --show-origin --show-scope --name-only
        --null --bool --int --path --add --replace-all --unset --unset-all --remove-section --rename-section --edit --global --system
      flags: &config_flags {--type --default --blob --value --comment: data, -f --file: read}
      subcommands:
        get list: {flags: *config_flags}
        edit: {git: config, runs_code: true, reason: opens git's settings in an editor}
        set unset rename-section remove-section:
          git: config
          stem: 1
          reason: changes git's settings
          switches: --global --system --local --worktree --all --append --bool --int --path
          flags: *config_flags
          cases:
            - &user_config {with: --global, level: caution, implies: {write: ~/.gitconfig}}
            - &system_config {with: --system, level: dangerous, implies: {write: /etc/gitconfig}}
            - &named_config {with: -f --file, level: caution, recast: {-f --file: write}}
      cases:
        - {with: -l --list --get --get-all --get-regexp --get-urlmatch}
        - {count: 1, without: -e --edit --unset --unset-all --remove-section}
        - *user_config
        - *system_config
        - *named_config
    remote:
      switches: -v --verbose
      subcommands:
        get-url: data
        show: {operands: git-remote}
        update prune: {git: data, operands: git-remote, default: "@"}
        add remove|rm rename set-url set-head set-branches: {git: config, reason: changes the remotes}
    worktree:
      subcommands:
        list: data
        add: {git: worktrees, writes_workspace: true, operands: write git-start, flags: {-b -B --reason: data, --track: {git: config}}}
        remove: {git: worktrees, operands: remove, flags: {-f --force: *discards}}
        move: {git: worktrees, operands: move write}
        prune lock unlock repair: {git: worktrees}
    submodule:
      switches: -q --quiet --cached
      subcommands:
        status summary: data
        add: {git: config modules, writes_workspace: true, operands: git-remote data, flags: {-b --branch --name --depth: data, --reference: read}}
        update: {git: config modules, writes_workspace: true, reason: fetches and checks out submodules}
        init deinit sync set-url set-branch absorbgitdirs: {git: config modules, writes_workspace: true}
        foreach: {git: modules, writes_workspace: true, switches: --recursive -q, operands: shell-words}

    init:
      writes_workspace: true
      reason: creates a repository
      operands: git-new
      default: .
      flags: {-b --initial-branch --object-format: data, --template: {value: read, stem: none}, --separate-git-dir: write}
    clone:
      level: caution
      reason: copies a repository
      operands: git-remote git-new
      default: "@"
      flags: {-b -o -j --branch --origin --depth --filter --jobs: data, -c --config -u --upload-pack --template: *runs, --reference: read}
    fetch: {git: data, operands: git-remote data, default: "@", reason: fetches from a remote, flags: *fetching}
    pull: {<<: *changes, operands: git-remote data, default: "@", reason: fetches and merges, flags: *fetching}
    ls-remote: {operands: git-remote data, default: "@", flags: {--upload-pack: *runs}}
    push:
      git: data
      reason: sends commits to a remote
      switches: --no-verify --verify
      operands: git-remote data
      default: "@"
      flags:
        --recurse-submodules: {value: data, except: check no, runs_code: true, reason: runs the hooks of submodules}
        -u --set-upstream: {git: config}
        -f --force --force-with-lease --mirror --prune -d --delete: &overwrites {level: dangerous, reason: overwrites or deletes remote history}
        -o --push-option: data
        --repo: git-remote
        --receive-pack --exec: *runs
      cases: {any: "+* :*", git: data, <<: *overwrites}
    prune filter-branch filter-repo: {<<: *rewrites, runs_code: true}
    difftool mergetool: {<<: *changes, runs_code: true}
    credential credential-store credential-cache: {level: dangerous, reason: handles credentials}
  examples:
    git log --oneline -20: safe
    git show HEAD:.env: dangerous
    git show :0:api/.env.local: dangerous
    git cat-file -p main:./.env: dangerous
    git log -L 1,5:.env: dangerous
    git log -L 1,5:.env -L 1,5:a: dangerous
    git blame HEAD~1 -- .env: dangerous
    git config --blob HEAD:.env -l: dangerous
    git show HEAD~1:server.pem: dangerous
    git log -p --text: caution
    git show -a: caution
    git diff --binary HEAD~1: caution
    git diff --binary: safe
    git stash show -p --text: caution
    git grep -a x HEAD~1: caution
    git grep -a x: safe
    git cat-file -p 0a1b2c3: caution
    git cat-file -t 0a1b2c3: safe
    git cat-file -p HEAD: safe
    git cat-file --batch: caution
    git archive HEAD~1: caution
    git format-patch -1 --stdout: caution
    git format-patch -1 --stdout --no-binary: safe
    git show HEAD:README.md: safe
    git diff -- ':!api/.env': safe
    git --no-pager diff --stat HEAD~1 -- a: safe
    git diff --output=x: caution write:x
    git log "$x": caution
    git -c core.pager=x log: "unknown stem:"
    git -c user.name=a commit -m 'rm -rf /': caution stem:git,commit write:.git !write:.git/config
    git -C lib reset --hard: dangerous stem:git,reset
    git -C /srv/x commit: caution write:/srv/x/.git
    git branch -a: safe
    git branch --list 'a*': safe
    git branch x: caution !write:.git/config
    git branch -d x: caution write:.git/config
    git branch -m x: caution write:.git/config
    git checkout -b x: caution !write:.git/config
    git switch main: caution !write:.git/config
    git checkout .: dangerous
    git config user.name: safe
    git config user.name a: caution write:.git/config
    git config --global user.name a: dangerous
    git clean -nd: safe
    git clean -fd: dangerous
    git stash list: safe
    git stash -u: caution write:.git
    git init: caution write:.git write:.git/config write:.git/hooks
    git clone https://example.test/a/b.git: caution net:example.test:443 write:b/.git/config
    git push -u origin main: caution write:.git/config
    git push origin +main: dangerous
    git push --force: dangerous
    git worktree add ../w: caution write:.git/worktrees write:~/w
    git submodule update --init: caution write:.git/modules write:.git/config
    git reflog -5: safe
    git reflog main --output=x: caution write:x
    git reflog drop main: dangerous
    git blame -L 1,5 a: safe
    git blame --output=x a: caution write:x
    git config edit: caution
    git config core.fsmonitor ./a --get: caution write:.git/config
    git config --global --list: safe
    git config get --all a.b: safe
    git config set --global a.b c: dangerous
    git shortlog -sne HEAD: safe
    git shortlog -n --output=x: caution write:x
    git log --diff-merges=first-parent --perl-regexp: safe
    git grep --context 2 --invert-match x: safe
    git apply --check --index -p1 a: safe
    git gc --prune=now: dangerous
    git lfs pull: caution net:all
    git notes list: safe
    git odd: unknown stem:git,odd
