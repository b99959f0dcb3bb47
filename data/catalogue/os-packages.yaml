# The operating system's package managers. They install for the whole machine, so only queries are Safe.

_shared:
  - &prints {reason: only prints}
apt apt-get aptitude:
  style: inherit
  level: dangerous
  reason: changes the system's packages
  info: --help --version -v
  operands: argument
  switches: -y -q -a -f --yes --quiet --installed --upgradable --all-versions --names-only --full --no-install-recommends
  flags: {-t: data, -o -c --option --config-file: {value: data, level: unknown, runs_code: true, reason: is given settings that can run commands}}
  subcommands:
    list search show policy depends rdepends why: *prints
    install reinstall update upgrade dist-upgrade full-upgrade build-dep: {level: dangerous, reason: installs software for the whole system}
    download source changelog: {writes_workspace: true, reason: downloads packages}
  examples: {apt list --installed: safe, apt-get install -y a: dangerous !net:all, apt-get purge a: dangerous, apt list -o a=b: unknown}
apt-cache:
  style: inherit
  switches: -q -n -a -f --names-only --installed --recurse --full --no-*
  flags: {-p -s --pkg-cache --src-cache: write, -o -c --option --config-file: {value: data, level: unknown, runs_code: true, reason: is given settings that can run commands}}
  subcommands: {search show showpkg showsrc policy depends rdepends madison pkgnames stats: *prints, gencaches: {level: dangerous}}
  examples: {apt-cache policy a: safe, apt-cache gencaches: dangerous}
apt-mark apt-file apt-key:
  level: dangerous
  reason: changes the system's package lists
  operands: data
  subcommands: {showauto showmanual showhold search list: *prints}
  examples: {apt-mark showhold: safe, apt-mark hold a: dangerous}
add-apt-repository dpkg-reconfigure dpkg-divert debconf-set-selections emerge yum-config-manager softwareupdate installer:
  level: dangerous
  reason: changes the system's packages
  examples: {dpkg-reconfigure a: dangerous}
dpkg:
  level: dangerous
  reason: changes the system's packages
  operands: argument
  switches: -l -L -s -S -p -c -I -V --list --listfiles --status --search --contents --info --verify --get-selections --print-architecture
    --print-foreign-architectures --compare-versions
  cases:
    - {with: -c -I --contents --info, operands: read data}
    - {with: -l -L -s -S -p -V --list --listfiles --status --search --verify --get-selections, operands: data, reason: only prints}
    - {with: --print-architecture --print-foreign-architectures --compare-versions, operands: data, reason: only prints}
  examples: {dpkg -l: safe, dpkg -S /srv/a: safe, dpkg -i a.deb: dangerous}
dpkg-query: {reason: only prints, examples: {dpkg-query -W a: safe}}
dpkg-deb:
  writes_workspace: true
  operands: read write
  switches: -c -I -f -W --contents --info --field --show --fsys-tarfile
  cases: {with: -c -I -f -W --contents --info --field --show --fsys-tarfile, operands: read data}
  examples: {dpkg-deb -c a.deb: safe, dpkg-deb -x a.deb /srv/x: caution write:/srv/x}
rpm:
  level: dangerous
  reason: changes the system's packages
  operands: argument
  switches: -q -a -i -l -f -p -c -d -R -v --query --all --info --list --file --package --requires --provides --whatprovides --whatrequires --changelog --scripts --last
  flags: {--qf --queryformat: data, --pipe: shell}
  cases: [{any: "*%*", level: dangerous, reason: expands macros that can run commands}, {with: -p --package, operands: source, level: caution, reason: opens a package file}, {with: -q --query, reason: only prints}]
  examples: {rpm -qa: safe, rpm -qi a: safe, rpm -i a.rpm: dangerous, rpm -q --eval x: dangerous}
dnf|yum|microdnf zypper:
  style: inherit
  level: dangerous
  reason: changes the system's packages
  operands: argument
  switches: -y -q -v -C --assumeyes --quiet --cacheonly --showduplicates
  flags: {--enablerepo --disablerepo: data}
  subcommands:
    list info search provides whatprovides repolist repoquery deplist check-update: {level: caution, reason: refreshes and searches the package lists}
    install reinstall update upgrade: {level: dangerous, reason: installs software for the whole system}
  examples: {dnf search a: caution !net:all, yum -y install a: dangerous, dnf remove a: dangerous}
pacman yay paru:
  level: dangerous
  reason: changes the system's packages
  switches: -Q -i -l -o -e -d -t -m -q -s -k --query
  cases: {with: -Q --query, reason: only prints}
  examples: {pacman -Qi a: safe, pacman -Syu: dangerous}
apk snap flatpak port pkg:
  level: dangerous
  reason: changes the system's packages
  operands: argument
  subcommands:
    list installed version: {reason: only prints, switches: -I -a --installed --all --app, flags: {-U --update-cache: {level: caution, reason: refreshes the package lists}}}
    info search find: {level: caution, reason: searches the package lists}
    add install update upgrade refresh: {level: dangerous, reason: installs software for the whole system}
  examples: {snap list: safe, apk add a: dangerous !net:all}
brew:
  level: dangerous
  reason: changes the software that Homebrew manages
  info: --help --version --prefix --cellar --repository --cache -v
  operands: argument
  switches: --prefix --cellar
  cases: {with: --prefix --cellar, count: 0-1, reason: only prints}
  subcommands:
    list|ls leaves config shellenv: *prints
    info search outdated deps uses desc doctor: {runs_code: true, reason: loads and searches package descriptions}
    install reinstall update upgrade tap bundle: {level: dangerous, reason: installs software for the whole system}
  examples: {brew list: safe, brew --prefix a: safe, brew info a: caution, brew install a: dangerous}
