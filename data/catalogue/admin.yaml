# Administering the machine. The forms that only report are Safe.

_shared:
  - &prints {reason: only prints}
systemctl:
  style: inherit
  level: dangerous
  reason: changes the system's services
  operands: data
  switches: -a -l -q -r --all --full --quiet --user --system --failed --no-pager --no-legend --plain --value --now --reverse --recursive
  flags: {-t -p -P -n -o --type --state --property --lines --output: data, -H --host: host}
  cases: {count: 0, reason: only prints}
  subcommands:
    status show cat help is-active is-enabled is-failed is-system-running get-default show-environment: *prints
    list-units list-unit-files list-timers list-sockets list-jobs list-dependencies: *prints
  examples: {systemctl: safe, systemctl --user status a: safe, systemctl restart a: dangerous, systemctl status -H example.test: caution}
service:
  style: no-flags
  level: dangerous
  reason: starts or stops a service
  operands: data
  info: --help --version --status-all
  cases: [{first: status, level: dangerous}, {count: 2, any: status, runs_code: true, reason: runs a service's script to ask for its state}]
  examples: {service --status-all: safe, service a status: caution, service a stop: dangerous}
journalctl:
  reason: only prints
  switches: -a -e -f -k -l -m -q -r -x --all --follow --dmesg --quiet --reverse --catalog --no-pager --user --system --utc --list-boots --disk-usage --no-hostname
  flags:
    -u -p -t -o -g -S -U --unit --user-unit --priority --identifier --output --grep --since --until --cursor --after-cursor: data
    -b -n --boot --lines: data?
    -D --directory --file: read
    --cursor-file: write
    --vacuum-size --vacuum-time --vacuum-files: {value: data, level: dangerous, reason: removes the system's logs}
    --rotate --flush --sync --relinquish-var --setup-keys --update-catalog: {level: dangerous, reason: changes the system's logs}
  examples: {journalctl -u a -n 50: safe, journalctl --cursor a: safe, journalctl --vacuum-time=1d: dangerous}
hostnamectl timedatectl localectl loginctl networkctl resolvectl machinectl bootctl:
  style: inherit
  level: dangerous
  reason: changes the system's settings
  operands: data
  switches: -a --all --no-pager --no-legend --value
  flags: {-p --property: data, -H --host: host}
  cases: {count: 0, reason: only prints}
  subcommands: {status show list list-timezones list-locales list-keymaps list-sessions list-users show-session show-user: *prints}
  examples: {timedatectl: safe, loginctl list-sessions: safe, timedatectl set-time 1: dangerous}
dmesg:
  reason: only prints
  switches: -H -T -k -r -t -u -w -x -e -L -P --human --ctime --follow --kernel --decode --nopager
  flags:
    -l -f --level --facility --since --until: data
    -F --file: read
    -c -C -D -E --clear --read-clear --console-off --console-on: {level: dangerous, reason: clears or redirects the kernel's log}
    -n --console-level: {value: data, level: dangerous, reason: clears or redirects the kernel's log}
  examples: {dmesg -T: safe, dmesg -c: dangerous}
sysctl:
  reason: only prints
  switches: -a -A -n -N -e -b -q --all --values --names
  flags: {-r --pattern: data, -w -p -f --write --load --system: {level: dangerous, reason: changes the kernel's settings}}
  cases: {any: "*=*", level: dangerous, reason: changes the kernel's settings}
  examples: {sysctl -n hw.ncpu: safe, sysctl vm.swappiness=1: dangerous, sysctl -p: dangerous}
shutdown reboot halt poweroff init telinit kexec rtcwake: {level: dangerous, reason: stops or restarts the machine, examples: {reboot: dangerous}}
modprobe insmod rmmod depmod dkms: {level: dangerous, reason: changes the kernel's modules, examples: {modprobe a: dangerous}}
update-grub grub-install grub-mkconfig update-initramfs mkinitcpio dracut efibootmgr: {level: dangerous, reason: changes how the machine starts, examples: {update-grub: dangerous}}
update-rc.d chkconfig rc-service rc-update invoke-rc.d initctl start-stop-daemon supervisorctl: {level: dangerous, reason: changes the system's services, examples: {update-rc.d a enable: dangerous}}
hwclock ntpdate chronyc locale-gen update-locale update-ca-certificates setenforce semanage setsebool auditctl udevadm logrotate mandb:
  level: dangerous
  reason: changes the system's settings
  examples: {setenforce 0: dangerous}
ldconfig:
  level: dangerous
  reason: rebuilds the system's list of libraries
  switches: -p --print-cache
  cases: {with: -p --print-cache, reason: only prints}
  examples: {ldconfig -p: safe, ldconfig: dangerous}
update-alternatives|alternatives:
  level: dangerous
  reason: changes which programs the system's names stand for
  switches: --list --display --query --get-selections
  cases: {with: --list --display --query --get-selections, reason: only prints}
  examples: {update-alternatives --list cc: safe, update-alternatives --set cc a: dangerous}
useradd userdel usermod adduser deluser groupadd groupdel groupmod addgroup delgroup gpasswd passwd chpasswd chage chsh chfn newusers vipw vigr visudo:
  level: dangerous
  reason: changes user accounts
  examples: {useradd a: dangerous}
mount:
  level: dangerous
  reason: attaches a file system
  switches: -l -v
  flags: {-t --types: data}
  cases: {count: 0, reason: only prints}
  examples: {mount: safe, mount -t nfs: safe, mount -a: dangerous, mount /dev/a b: dangerous}
umount fusermount fusermount3 sshfs mount.cifs mount.nfs eject swapoff pivot_root: {level: dangerous, reason: attaches or detaches a file system, examples: {umount a: dangerous}}
swapon:
  level: dangerous
  reason: adds swap space
  switches: -s --summary --show
  cases: {count: 0, reason: only prints}
  examples: {swapon --show: safe, swapon -a: dangerous}
losetup:
  level: dangerous
  reason: attaches a file as a disk
  switches: -a -l --all --list
  cases: {count: 0, reason: only prints}
  examples: {losetup -a: safe, losetup -D: dangerous}
blkid: {reason: only prints, switches: -p -i -k, flags: {-o -s -t -L -U: data, -c -w: write, -g: {level: caution, reason: rewrites its cache}}, examples: {blkid -o list: safe, blkid -g: caution}}
fdisk sfdisk gdisk parted:
  level: dangerous
  reason: changes a disk's partitions
  switches: -l --list
  cases: {with: -l --list, count: 0-1, reason: only prints}
  examples: {fdisk -l: safe, fdisk /dev/sda: dangerous}
mkfs|mkfs.* mke2fs mkswap mkdosfs mkntfs newfs|newfs_* wipefs blkdiscard: {level: dangerous, reason: formats a disk, examples: {mkfs.ext4 /dev/sda1: dangerous blocked, newfs_apfs /dev/disk2: dangerous blocked}}
fsck|fsck.* e2fsck resize2fs tune2fs debugfs e2label xfs_repair xfs_growfs badblocks cfdisk sgdisk partprobe hdparm smartctl blockdev fstrim fsfreeze:
  level: dangerous
  reason: works directly on a disk
  examples: {fsck -y /dev/sda1: dangerous}
cryptsetup mdadm dmsetup btrfs lvm lvcreate lvremove lvextend lvreduce lvresize vgcreate vgremove vgextend vgchange pvcreate pvremove:
  level: dangerous
  reason: changes storage volumes
  examples: {lvremove a/b: dangerous}
lvs vgs pvs lvdisplay vgdisplay pvdisplay dumpe2fs quota: {reason: only prints, examples: {lvs: safe}}
zfs zpool:
  level: dangerous
  reason: changes storage volumes
  operands: data
  subcommands: {list get: *prints, status: {reason: only prints, switches: -v -x, flags: {-c: {value: data, runs_code: true}}}}
  examples: {zfs list: safe, zfs destroy a: dangerous}
ip:
  style: words
  level: dangerous
  reason: changes the network's settings
  info: -V help
  operands: data
  switches: -4 -6 -o -s -d -j -p -c -br -brief -json -oneline -color -details -stats
  flags: {-f -family: data, -b -batch: {value: read, level: dangerous, reason: changes the network's settings}}
  subcommands:
    address|addr|a link|l route|r|ro neighbour|neigh|n rule maddr:
      level: dangerous
      reason: changes the network's settings
      cases: [{count: 0, reason: only prints}, {first: show list ls get, reason: only prints}]
  examples: {ip -br a: safe, ip route get 192.0.2.1: safe, ip link set a down: dangerous, ip l s a down: dangerous, ip netns exec a ls: dangerous}
ifconfig iwconfig:
  level: dangerous
  reason: changes a network interface
  switches: -a -s -v -l
  cases: {count: 0-1, reason: only prints}
  examples: {ifconfig eth0: safe, ifconfig eth0 down: dangerous}
route arp:
  level: dangerous
  reason: changes the network's routes
  switches: -n -a -e -v -4 -6
  cases: {count: 0, reason: only prints}
  examples: {route -n: safe, route del default: dangerous, arp -d a: dangerous}
iptables ip6tables:
  level: dangerous
  reason: changes the firewall
  switches: -L -S -n -v -x --list --list-rules --numeric --verbose --line-numbers
  flags: {-t --table: data}
  cases: {with: -L -S --list --list-rules, reason: only prints}
  examples: {iptables -nL: safe, iptables -F: dangerous, iptables -L -Z: dangerous}
ufw: {level: dangerous, reason: changes the firewall, operands: data, subcommands: {status show version: *prints}, examples: {ufw status: safe, ufw disable: dangerous}}
nft iptables-restore firewall-cmd pfctl tc ethtool nmcli iw brctl ifup ifdown dhclient netplan wg wg-quick openvpn rfkill:
  level: dangerous
  reason: can change the network's settings
  examples: {ifdown eth0: dangerous}
