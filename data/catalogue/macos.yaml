# Programs that come with macOS.

_shared:
  - &prints {reason: only prints}
sw_vers vm_stat system_profiler ioreg kextstat hostinfo machine: {reason: only prints, examples: {sw_vers: safe}}
mdfind: {style: words, reason: only prints, flags: {-onlyin: list}, examples: {mdfind -onlyin /srv/x a: safe read:/srv/x}}
mdls: {style: words, operands: list, flags: {-name: data, -plist: write}, examples: {mdls a: safe, mdls -plist b a: caution write:b}}
defaults:
  level: dangerous
  reason: changes the settings of applications
  operands: data
  subcommands: {read read-type domains find: argument}
  examples: {defaults read a: safe, defaults write a b c: dangerous}
launchctl:
  level: dangerous
  reason: changes the system's services
  operands: argument
  subcommands: {list print version: *prints}
  examples: {launchctl list: safe, launchctl load a.plist: dangerous}
diskutil:
  level: dangerous
  reason: changes disks
  operands: data
  subcommands: {list info: *prints, eraseDisk eraseVolume zeroDisk randomDisk secureErase partitionDisk reformat: {level: dangerous, reason: erases a disk}}
  examples: {diskutil list: safe, diskutil unmount a: dangerous, diskutil eraseDisk APFS a disk2: dangerous blocked}
plutil:
  style: words
  level: caution
  reason: rewrites property lists
  operands: write
  switches: -p -lint -s
  flags: {-convert -remove: data, -o: write}
  cases: {with: -p -lint, without: -convert -remove, operands: read}
  examples: {plutil -p a: safe, plutil -convert xml1 a: caution write:a}
xattr:
  operands: list
  switches: -l -r -s -v -x
  flags: {-p: data, -c: {operands: change}, -d: {value: data, operands: change}, -w: {value: data data, operands: change}}
  examples: {xattr -l a: safe, xattr -d name a: caution write:a}
ditto: {operands: read... write, level: caution, reason: copies files, examples: {ditto a b: caution write:b}}
sips textutil: {operands: argument, writes_workspace: true, reason: converts files, flags: {--out -output: write}, examples: {sips -Z 9 a --out b: caution write:b}}
say afplay: {level: caution, reason: plays sound, operands: argument, flags: {-o: write, -f: read}, examples: {say done: caution}}
screencapture: {level: dangerous, reason: records the screen, operands: write, examples: {screencapture a.png: dangerous}}
osascript automator shortcuts: {level: dangerous, runs_code: true, stem: none, reason: controls other applications, examples: {osascript -e beep: dangerous}}
security: {level: dangerous, reason: reads or changes the keychain, examples: {security dump-keychain: dangerous}}
networksetup scutil systemsetup pmset nvram csrutil spctl tccutil dscl dseditgroup sysadminctl tmutil hdiutil mdutil kextload kextunload fdesetup:
  level: dangerous
  reason: can change the system's settings
  examples: {spctl --master-disable: dangerous}
