# What paths mean to Bailiff. `~` is the owner's home directory.

# Readable by every command.
system: [/usr, /bin, /sbin, /lib, /lib32, /lib64, /libx32, /etc, /opt, /nix/store, /snap, /sys,
         /proc, /var/lib/dpkg, /var/lib/apt, /var/lib/rpm, /var/cache/fontconfig]

# Readable by every command too. A directory is never opened just because it is on PATH.
toolchains: [
  ~/.pyenv, ~/.nvm, ~/.fnm, ~/.volta, ~/.bun/bin, ~/.deno/bin, ~/.npm-global, ~/.rustup,
  ~/.cargo/bin, ~/go/bin, ~/sdk, ~/.sdkman, ~/.jdks, ~/.rbenv, ~/.rvm, ~/.asdf, ~/.ghcup, ~/.opam,
  ~/.dotnet, ~/.nix-profile, ~/miniconda3, ~/anaconda3, ~/miniforge3, ~/mambaforge, ~/micromamba,
  ~/.conda/envs, ~/.virtualenvs, ~/.local/bin, ~/.local/lib, ~/.local/pipx, ~/.local/share/pipx,
  ~/.local/share/uv/python, ~/.local/share/uv/tools, ~/.local/share/mise, ~/.local/share/fnm,
  ~/.local/share/pnpm, ~/.local/share/virtualenvs, ~/.tool-versions, ~/.terminfo,
  /home/linuxbrew/.linuxbrew,
]

# Searched for the files in secret_files.yaml, and for what only root or a group may read: the
# system's settings to any usual depth, and other directories to two levels. Globs.
searched: [
  /etc, /usr/etc, /usr/local/etc, /opt, "/opt/*/conf/settings.xml", "/opt/*/etc/npmrc",
  "/opt/*/init.d", /usr/share/maven/conf/settings.xml, /usr/pip.conf, /usr/local/pip.conf,
  /usr/local/go/go.env, "~/.nvm/versions/node/*/etc/npmrc", ~/.npm-global/etc/npmrc,
  "~/.local/share/fnm/node-versions/*/installation/etc/npmrc", "~/.volta/tools/image/node/*/etc/npmrc",
  "~/.asdf/installs/nodejs/*/etc/npmrc", "~/.local/share/mise/installs/node/*/etc/npmrc",
  "~/.pyenv/versions/*/pip.conf", "~/.virtualenvs/*/pip.conf", "~/.virtualenvs/*/bin/postactivate",
  "~/.local/share/virtualenvs/*/pip.conf", "~/*conda3/.condarc", "~/m*forge*/.condarc",
  ~/micromamba/.condarc, "~/*conda3/envs/*/etc/conda/activate.d/*.sh",
  "~/m*forge*/envs/*/etc/conda/activate.d/*.sh", "~/.conda/envs/*/etc/conda/activate.d/*.sh",
  "~/.sdkman/candidates/maven/*/conf/settings.xml", "~/.sdkman/candidates/gradle/*/gradle.properties",
  "~/.sdkman/candidates/gradle/*/init.d/*.gradle", "~/.local/bin/.env*", "~/.local/bin/*.env",
  /home/linuxbrew/.linuxbrew/etc,
]

# Stores of trusted certificates and public keys, which that search judges only by their mode. Their
# names are those of private keys, they are slow to read, and programs need them. Globs.
public_keys: ["/**/*[Tt]rust[Ss]tore*", "/**/trusted.gpg.d", "/**/ca-trust",
              "/**/*cacerts*", "/**/ca-certificates*", "/**/ca-bundle*", /etc/apt/keyrings]

# The git identity, readable by every command.
git: [~/.gitconfig, ~/.config/git/config, ~/.config/git/ignore, ~/.config/git/attributes]

# Readable and writable by every command.
devices: [/dev/null, /dev/zero, /dev/full, /dev/random, /dev/urandom, /dev/tty, /dev/ptmx,
          /dev/stdin, /dev/stdout, /dev/stderr, /dev/fd]

# Each workspace gets its own. Those of package managers have the owner's beneath them.
caches: [~/.cache, ~/.npm, ~/.yarn, ~/.ccache, ~/.cargo/registry, ~/.cargo/git, ~/go/pkg,
         ~/.m2/repository, ~/.gradle/caches]

# Closed even inside a granted tree, until named and approved. Globs. The files in
# secret_files.yaml are sensitive too, wherever they are.
sensitive: [
  ~/.ssh, ~/.gnupg, ~/.aws, ~/.azure, ~/.kube, ~/.oci, ~/.config/gcloud, ~/.config/gh,
  ~/.config/hub, ~/.config/glab-cli, ~/.config/doctl, ~/.config/op, ~/.config/rclone,
  ~/.config/sops, ~/.config/git/credentials, ~/.config/containers/auth.json,
  ~/.docker/config.json, ~/.netrc, ~/.git-credentials, ~/.npmrc, ~/.pypirc, ~/.pgpass, ~/.my.cnf,
  ~/.s3cfg, ~/.boto, ~/.vault-token, ~/.cargo/credentials, ~/.cargo/credentials.toml,
  ~/.cargo/config, ~/.cargo/config.toml, ~/.config/pip/pip.conf, ~/.pip/pip.conf,
  ~/.config/uv/uv.toml, ~/.config/go/env, ~/.config/pnpm/rc, ~/.yarnrc, ~/.yarnrc.yml,
  ~/.dotnet/corefx/cryptography, ~/.gem/credentials,
  ~/.m2/settings.xml, ~/.gradle/gradle.properties, ~/.terraformrc,
  ~/.terraform.d/credentials.tfrc.json, ~/.password-store, ~/.pki, ~/.local/share/keyrings,
  ~/.local/share/kwalletd, ~/Library/Keychains, ~/.mozilla, ~/.config/google-chrome,
  ~/.config/chromium, ~/.config/BraveSoftware, ~/.Xauthority, ~/.bash_history, ~/.zsh_history,
  ~/.claude/.credentials.json, ~/.claude.json, ~/.codex/auth.json, ~/.gemini/oauth_creds.json,
  /etc/shadow, /etc/shadow-, /etc/gshadow, /etc/gshadow-, /etc/sudoers, /etc/sudoers.d,
  /etc/passwd, /etc/security/opasswd, "/etc/ssh/ssh_host_*_key", /etc/ssl/private,
  /etc/krb5.keytab, /etc/wireguard, /etc/NetworkManager/system-connections, /etc/apt/auth.conf,
  /etc/apt/auth.conf.d, /Library/Keychains, "/proc/*/environ",
  /run/docker.sock, /run/podman, /run/containerd, "/run/user/*/docker.sock", "/run/user/*/podman",
  ~/.docker/run, ~/.docker/desktop,
]

# Folders that hold only what a package manager or a tool put there. They are not searched for
# secrets or protected names. Names that projects also use for their own files, such as vendor or
# build, do not belong here. Globs for one name.
dependency_folders: [
  node_modules, bower_components, jspm_packages, .pnpm-store, site-packages, dist-packages,
  __pycache__, __pypackages__, .tox, .nox, .mypy_cache, .pytest_cache, .ruff_cache, .parcel-cache,
  .dart_tool, .stack-work, dist-newstyle, elm-stuff, .zig-cache, .ccls-cache,
]

# Sensitive when a command names them, but left readable inside a sandbox: programs need the
# first, and the second shows only the sandbox's own processes.
libc_readable: [/etc/passwd, "/proc/*/environ"]

# Sensitive for writing: what is written there later runs outside any sandbox. Globs.
startup: [
  ~/.bashrc, ~/.bash_profile, ~/.bash_login, ~/.bash_logout, ~/.bash_aliases, ~/.profile, ~/.zshrc,
  ~/.zshenv, ~/.zprofile, ~/.zlogin, ~/.zlogout, ~/.cshrc, ~/.tcshrc, ~/.kshrc, ~/.config/fish,
  ~/.xprofile, ~/.xinitrc, ~/.xsessionrc, ~/.pam_environment, ~/.gitconfig, ~/.config/git/config,
  ~/.config/autostart, ~/.config/systemd, ~/.config/environment.d, ~/Library/LaunchAgents,
  /etc/profile, /etc/profile.d, /etc/bash.bashrc, /etc/zsh, /etc/environment, /etc/ld.so.preload,
  "/etc/cron*", /etc/systemd, /var/spool/cron,
]

# Writing these needs a grant of its own, in any directory.
protected_names: [.bailiff.yaml, .claude, .codex, .gemini, .cursor, .codebuddy, .mcp.json]

# Protected like those, since an editor, a shell, git or another agent runs what they say. The
# owner's programs create them at any time, so a new one is never moved aside. Each is a glob for one
# name, which may follow the name of its directory.
protected_settings: [
  .envrc, mise.toml, .mise.toml, mise.local.toml, .mise.local.toml,
  .husky, .pre-commit-config.yaml, lefthook.yml, .lefthook.yml, lefthook.yaml, lefthook-local.yml,
  .vscode, "*.code-workspace", .idea, .run, .fleet, .zed, .helix, .theia, .devcontainer,
  .devcontainer.json, "*.sublime-project", .exrc, .nvimrc, .nvim.lua, .lazy.lua, .lvimrc,
  .dir-locals.el, .dir-locals-2.el,
  opencode.json, opencode.jsonc, .opencode, .opencode.json, .github/hooks, .github/copilot,
  .github/agents, .github/extensions, .github/mcp.json, .github/lsp.json, .copilot, .windsurf,
  .kiro/hooks, .kiro/settings, .kiro/agents, .roo, .kilocode, .clinerules/hooks, .continue,
  .amazonq, .qwen, .factory, .junie, .trae, .augment, .pi, .amp, crush.json, .crush.json,
  .aider.conf.yml,
]

# The same in any git directory, also under its modules/ and worktrees/.
protected_git: [hooks, config, config.worktree, commondir, gitdir]
