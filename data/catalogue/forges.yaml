# Code hosts' clients, other version control, and coding agents.

_shared:
  - &looks {level: caution, reason: reads from the code host}
  - &posts
    level: caution
    reason: changes something on the code host in your name
    flags: {-F --body-file --notes-file: read, -t --title -b --body -m --message -d --description: "data?"}
  - &uploads {<<: *posts, operands: argument}
  - &fetches {level: caution, writes_workspace: true, reason: downloads from the code host, flags: {-D --dir -O --output: write}}
  - &final {level: dangerous, reason: makes a change on the code host that cannot be undone}
  - &credentials {level: dangerous, reason: handles credentials}
  - &edits {writes_workspace: true, operands: argument, reason: changes the working copy}
  - &discards {<<: *edits, level: dangerous, reason: discards work for good}

gh:
  style: inherit
  bundle: gh
  flags: {-R --repo --hostname: data}
  subcommands: &forge_commands
    pr|mr issue:
      subcommands:
        list|ls view status diff checks: *looks
        create|new comment|note edit|update close reopen review approve ready lock unlock pin unpin develop update-branch: *posts
        checkout: {<<: *fetches, implies: {write: [.git, .git/config]}}
        merge delete transfer: *final
    repo:
      subcommands:
        list|ls view: *looks
        clone: {<<: *fetches, operands: git-remote git-new, default: "@", flags: {-u --upstream-remote-name: data}}
        create|new fork sync set-default: *posts
        delete archive rename edit deploy-key transfer: *final
    run workflow ci cache label project variable ruleset:
      subcommands:
        list|ls view watch status trace get check item-list field-list: *looks
        download: *fetches
        run rerun retry cancel enable disable create edit set item-add item-edit: *posts
        delete item-delete: *final
    release: {subcommands: {list|ls view: *looks, download: *fetches, create upload edit delete delete-asset: {<<: *final, operands: argument}}}
    gist|snippet: {subcommands: {list|ls view: *looks, clone: *fetches, create|new edit: {<<: *uploads, operands: read}, delete: *final}}
    search: {<<: *looks, stem: 1}
    status browse: *looks
    api:
      <<: *looks
      stem: 1
      flags:
        -X --method: {<<: *final, value: data, except: GET get HEAD, reason: can change or delete anything on the code host}
        -F --field: {value: at-file, stem: none, reason: sends data to the code host, level: caution}
        -f --raw-field: {value: data, stem: none, reason: sends data to the code host, level: caution}
        --input: {value: read, stem: none}
        -H --header -q --jq -t --template --cache -p --preview: data
    auth: {subcommands: {status: {<<: *looks, flags: {-t --show-token: *credentials}}, login logout refresh token switch setup-git: *credentials}}
    secret ssh-key gpg-key: {subcommands: {list|ls: *looks, set add delete|remove: *credentials}}
    extension alias config: {subcommands: {list|ls get: data, install upgrade remove set delete import: {level: dangerous, net: all, reason: changes what it runs for all your projects}}}
    version help: data
  examples:
    gh pr view 3 --json title: caution net:api.github.com:443 !net:all stem:gh,pr,view
    gh pr create -F /srv/a: caution read:/srv/a
    gh pr merge 3: dangerous
    gh repo clone a/b: caution write:b/.git/config
    gh repo clone a/b c: caution write:c/.git/config
    gh api repos/a/b: caution stem:gh,api,repos/a/b
    gh api -X DELETE repos/a/b: dangerous
    gh auth token: dangerous
    gh --version: safe
glab:
  style: inherit
  bundle: glab
  flags: {-R --repo --hostname: data}
  subcommands: *forge_commands
  examples: {glab mr list: "caution net:all"}

# A repository's own settings can make hg run anything, so nothing here is safe.
hg:
  runs_code: true
  flags: {-R --repository --cwd: directory, --config: {value: data, runs_code: true, stem: none}}
  subcommands:
    status|st log diff annotate|blame cat summary id root heads branches tags files grep: {runs_code: true, operands: argument, reason: reads the repository with its hooks}
    add addremove remove|rm rename|mv commit|ci merge branch bookmark tag init graft rebase shelve unshelve revert: {<<: *edits, runs_code: true}
    update|up: {<<: *edits, runs_code: true, flags: {-C --clean: *discards}}
    clone pull incoming outgoing push: {<<: *edits, runs_code: true, net: all, flags: {-f --force: {level: dangerous, reason: overrides the remote's checks}}}
    purge strip rollback: *discards
  examples: {hg status: "caution stem:hg,status", hg purge: dangerous}
svn:
  subcommands:
    status|st info diff|di: {<<: *edits, reason: reads the working copy and may run a diff program}
    add resolve cleanup patch propset revert: *edits
    log blame cat list|ls checkout|co update|up export switch merge: {<<: *edits, net: all, reason: reads from the server}
    commit|ci import copy|cp: {<<: *edits, net: all, reason: sends changes to the server}
    delete|rm move|mv: {<<: *edits, cases: {any: "*://* ^/*", level: dangerous, net: all, reason: removes files on the server}}
  examples: {svn up: caution net:all, svn rm a: caution, svn rm ^/trunk: dangerous}

claude codex gemini aider opencode cursor-agent goose amp copilot qwen:
  runs_code: true
  net: all
  stem: none
  reason: starts an agent that runs commands of its own
  flags:
    --dangerously-skip-permissions --dangerously-bypass-approvals-and-sandbox --yolo --yes-always --allow-all-tools --dangerously-allow-all:
      &unchecked {level: dangerous, reason: starts an agent with its own checks turned off}
    --permission-mode --sandbox --approval-mode: {<<: *unchecked, value: data, only: bypassPermissions danger-full-access yolo}
  examples: {claude -p hello: "caution net:all stem:", codex --yolo: dangerous, gemini --version: safe}
