# Where the values come from that are masked in a command's output, besides the workspace's secret
# files, git's settings and withheld variables.

# The owner's sensitive files that are small, and hold their secrets as text. Globs.
files: [
  ~/.aws/credentials, ~/.netrc, ~/.git-credentials, ~/.config/git/credentials, ~/.npmrc,
  ~/.yarnrc.yml, ~/.config/pnpm/rc, ~/.pypirc, ~/.config/pip/pip.conf, ~/.pip/pip.conf,
  ~/.cargo/credentials, ~/.cargo/credentials.toml, ~/.gem/credentials, ~/.gradle/gradle.properties,
  ~/.pgpass, ~/.my.cnf, ~/.s3cfg, ~/.boto, ~/.vault-token, ~/.terraformrc,
  ~/.terraform.d/credentials.tfrc.json, ~/.config/gh/hosts.yml, ~/.config/hub,
  ~/.config/glab-cli/config.yml, ~/.config/gcloud/application_default_credentials.json,
  ~/.docker/config.json, ~/.config/containers/auth.json, ~/.kube/config, "~/.ssh/id_*",
  ~/.claude/.credentials.json, ~/.codex/auth.json, ~/.gemini/oauth_creds.json,
]
