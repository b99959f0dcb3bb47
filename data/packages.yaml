# The settings of package managers that a sandboxed command may see. All others are left out.
# Names are globs, with a file's sections joined by dots. The value of a key or variable under
#   addresses  is where packages come from, and loses any user, password and query
#   paths      is a file or directory that the tool reads
#   plain      is copied as it is
# npm's and pip's variables are their keys, spelt NPM_CONFIG_KEY and PIP_KEY.
#
# These decide what a project sees of the owner's caches:
#   manifests  the files in which a project names its registries, repositories and modules
#   main       the settings for the registry that every project uses
#   public     the hashes that end the names of the public registry's directories
#   private    the settings with patterns for private modules

npm:
  manifests: [package-lock.json, npm-shrinkwrap.json, .npmrc]
  main: [registry]
  addresses: [registry, "@*:registry"]
  paths: [cafile]
  plain: [prefix, strict-ssl, audit, fund, update-notifier, offline, prefer-offline, prefer-online,
          ignore-scripts, legacy-peer-deps, engine-strict, save-exact, save-prefix, package-lock,
          before, min-release-age, minimum-release-age, replace-registry-host, maxsockets,
          "fetch-retr*", fetch-timeout]

pip:
  manifests: ["requirements*.txt", "*-requirements.txt", pyproject.toml, Pipfile, "pylock*.toml"]
  main: [global.index-url, install.index-url]
  addresses: ["*.index-url", "*.extra-index-url", "*.index", "*.find-links"]
  paths: ["*.cert"]
  plain: ["*.trusted-host", "*.no-index", "*.timeout", "*.default-timeout", "*.retries", "*.pre",
          "*.only-binary", "*.no-binary", "*.prefer-binary", "*.require-hashes",
          "*.require-virtualenv", "*.disable-pip-version-check", "*.uploaded-prior-to"]

uv:
  manifests: [uv.lock, uv.toml, pyproject.toml, "requirements*.txt"]
  main: [index-url, pip.index-url, UV_DEFAULT_INDEX, UV_INDEX_URL]
  addresses: [index.url, index-url, extra-index-url, find-links, pip.index-url, pip.extra-index-url,
              pip.find-links, UV_INDEX, UV_DEFAULT_INDEX, UV_INDEX_URL, UV_EXTRA_INDEX_URL,
              UV_FIND_LINKS]
  plain: [index.name, index.default, index.explicit, index.format, index-strategy, no-index, offline,
          native-tls, allow-insecure-host, exclude-newer, UV_INDEX_STRATEGY, UV_OFFLINE,
          UV_NATIVE_TLS, UV_INSECURE_HOST, UV_EXCLUDE_NEWER, UV_HTTP_TIMEOUT]

cargo:
  manifests: [Cargo.lock, Cargo.toml, config.toml]
  public: ["1ecc6299db9ec823", "6f17d22bba15001f", "1949cf8c6b5b557f", "25cdd57fae9f0462"]
  addresses: ["source.*.registry", "source.*.git", "registries.*.index", "CARGO_REGISTRIES_*_INDEX"]
  paths: ["source.*.directory", "source.*.local-registry", http.cainfo, CARGO_HTTP_CAINFO]
  plain: ["source.*.replace-with", "source.*.branch", "source.*.tag", "source.*.rev",
          "registries.*.protocol", registry.default, net.offline, net.retry, net.git-fetch-with-cli,
          http.timeout, http.multiplexing, http.check-revoke, "CARGO_REGISTRIES_*_PROTOCOL",
          CARGO_REGISTRY_DEFAULT, CARGO_NET_OFFLINE, CARGO_NET_RETRY, CARGO_NET_GIT_FETCH_WITH_CLI,
          CARGO_HTTP_TIMEOUT, CARGO_HTTP_MULTIPLEXING]

go:
  manifests: [go.mod, go.sum, go.work.sum]
  private: [GOPRIVATE, GONOPROXY, GONOSUMDB]
  addresses: [GOPROXY, GOSUMDB]
  plain: [GOPRIVATE, GONOPROXY, GONOSUMDB, GOINSECURE, GOVCS, GOFLAGS, GOPATH, GOBIN, GOTOOLCHAIN,
          GO111MODULE]
