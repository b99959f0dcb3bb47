# The files that are secrets wherever they lie, unless git tracks them. A name is a glob, and may
# start with the name of its directory. Every name in a workspace is tested against these on each
# run, so each glob starts or ends with plain text.

# Secrets by their name alone.
names: [
  ".env*", "*.env", ".dev.vars", ".dev.vars.*", .flaskenv, .secrets, .secrets.toml,
  .streamlit/secrets.toml, local.settings.json,
  master.key, "credentials/*.key", .vault_pass, .vault_pass.txt, .vault-password, .vault-token,
  id_rsa, id_dsa, id_ecdsa, id_ecdsa_sk, id_ed25519, id_ed25519_sk, "*.ppk",
  "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx", "*.keytab",
  "*.tfstate", "*.tfstate.backup", "*.tfstate.*.backup", "*.tfvars", "*.tfvars.json",
  credentials.tfrc.json,
  "service-account*.json", "service_account*.json", "serviceAccount*.json", "serviceaccount*.json",
  "*-service-account.json", "*-firebase-adminsdk-*.json", "client_secret*.json", credentials.json,
  "*[-_]credentials.json", secrets.json, secrets.yaml, secrets.yml,
  .git-credentials, .pgpass, .s3cfg, .aws/credentials, .kube/config, kubeconfig, "*.kubeconfig",
  .cargo/credentials, .cargo/credentials.toml, .gem/credentials,
]

# Secrets only when a regular expression finds something in their first `bytes`, 1 MiB by default.
# Each must take linear time on any text, since nothing stops it.
# With `filtered`, a command that may start a package manager sees the file without those lines.
contents:
  - names: ["*.pem", "*key", "*.key.bak", "*key.txt", "keys.txt", "*.p8", "*.pk8", "*.priv",
            "*.asc", "*.crt", "*.ovpn", "id_*", "*_rsa", "*_dsa", "*_ecdsa", "*_ed25519", "*.rsa"]
    holds: 'PRIVATE KEY( BLOCK)?-----|PuTTY-User-Key-File|AGE-SECRET-KEY-1'
  - names: ["*key", "*.key.bak", "*key.txt", "keys.txt", "*.priv"]
    bytes: 256
    holds: '\A[0-9a-f]{32,128}\s*\z'
  - names: ["*.json"]
    bytes: 8192
    holds: >-
      "(private_key|SecretAccessKey)"\s*:\s*"(-----|[^"$<{\s]{8})|"type"\s*:\s*"authorized_user"|PRIVATE KEY-----\\n
  - names: [auth.json, .docker/config.json]
    holds: '"(auth|password|github-oauth|gitlab-token|bearer)"\s*:'
  # A value that only names a variable, as ${NPM_TOKEN} does, is no secret.
  - names: [.npmrc, npmrc, .yarnrc, yarnrc, .yarnrc.yml, bunfig.toml]
    filtered: true
    holds: >-
      (_authToken|_auth|_password|npmAuthToken|npmAuthIdent|\btoken|\bpassword)"?[ \t=:]++["']?+[^\s$"']|://[^/\s:@]++:[^/\s@$][^/\s@]*+@
  - names: [pip.conf, pip.ini, uv.toml, .cargo/config, .cargo/config.toml, .condarc, condarc, gemrc,
            .bundle/config, go.env, gradle.properties, "init.d/*.gradle", apt.conf, "apt.conf.d/*proxy",
            "apt.conf.d/*.conf", sources.list, "sources.list.d/*.list", "sources.list.d/*.sources",
            "yum.repos.d/*.repo", dnf.conf, yum.conf, apk/repositories, wgetrc, etc/environment,
            "environment.d/*.conf", "profile.d/*.sh", bin/postactivate, "activate.d/*.sh"]
    filtered: true
    holds: >-
      (?i)(token|secret|password|passwd|(api|access|secret|private)_?key)["']?[ \t]*+=[ \t]*+["']?+(?!true|false)[^\s$"'`/]{4}|\bBUNDLE_\w+__\w+: "[^"/]{16}
  # The values left out are the samples in Maven's own file.
  - names: [settings.xml, NuGet.Config, nuget.config, NuGet.config]
    filtered: true
    holds: >-
      <(password|passphrase)>\s*+(?!repopwd<|proxypass<|optional;)[^$<]|Password"\s+value="[^%"]
  - names: [.pypirc, .netrc, _netrc, .my.cnf]
    holds: '\bpassword[\s=:]++[^\s$]'
  - names: [.terraformrc, terraform.rc, .sentryclirc]
    holds: '\btoken[ \t]*='

# git's history is not searched for those contents. There, a file with one of these names counts as a
# secret, unless the workspace has it now and it is none.
in_history: ["*.pem", "*.key", "*.p8", "*.pk8", "*.ovpn", "*_rsa", "*_dsa", "*_ecdsa", "*_ed25519",
             auth.json, .npmrc, .yarnrc.yml, .pypirc, .netrc, _netrc, .my.cnf, .terraformrc,
             .sentryclirc]

# What editors and people call a copy of the file `*`. It is judged by that file's name too.
backups: ["*~", "#*#", ".*.swp", ".*.swo", "*.bak", "*.backup", "*.old", "*.orig", "*.save"]

# A name that ends with one of these words, perhaps before an extension, is a template and no
# secret: .env.example, .env-sample, example.env, service-account.template.json.
templates: [example, examples, sample, template, tpl, tmpl, defaults, dist, schema]

# People commit these by mistake, or commit a blank one and fill it in later. git must be able to read
# a tracked file, so the sandbox leaves it open, but naming one still escalates, unless it lies in a
# folder of `fixtures`.
named_when_tracked:
  names: [.env, .env.local, ".env.*.local", ".env.prod*", ".env.stag*", .dev.vars, master.key]
  fixtures: [test, tests, __tests__, testdata, fixture, fixtures, __fixtures__, spec, e2e, example,
             examples]
