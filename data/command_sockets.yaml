# Unix sockets whose server runs commands for whoever connects, outside any sandbox. A request for
# one, or for its folder, escalates. Container engines are found from their clients' settings.
#
#   reason:    follows "that", in the question
#   paths:     globs. `~` is the owner's home, and a leading ${NAME} is that variable of the owner's.
#              One that starts with /** is for a socket of that name in any folder
#   variables: those whose value holds the socket's path

- reason: is a message bus, which starts programs for whoever connects
  paths: ["/run/user/*/bus", "${XDG_RUNTIME_DIR}/bus", "/run/user/*/at-spi/*", /run/dbus/system_bus_socket,
          "/tmp/dbus-*", "/**/bus", "/**/system_bus_socket", "/**/user_bus_socket"]
  variables: [DBUS_SESSION_BUS_ADDRESS, DBUS_SYSTEM_BUS_ADDRESS, DBUS_STARTER_ADDRESS, AT_SPI_BUS_ADDRESS]

- reason: belongs to systemd, which starts programs for whoever connects
  paths: ["/run/systemd/*", "/run/user/*/systemd/*", "${XDG_RUNTIME_DIR}/systemd/*",
          "/**/systemd/private", "/**/systemd/notify", "/**/io.systemd.*"]
  variables: [NOTIFY_SOCKET]

- reason: belongs to your desktop, and whoever connects can type into your windows or start programs
  paths: ["/tmp/.X11-unix/*", "/tmp/.ICE-unix/*", "/run/user/*/wayland-*", "${XDG_RUNTIME_DIR}/wayland-*",
          "/run/user/*/sway-ipc.*", "/run/user/*/i3/*", "/run/user/*/hypr/*/*", "/run/user/*/niri.*",
          "/tmp/.ydotool_socket", "/**/.X11-unix/*", "/**/wayland-[0-9]*"]
  variables: [WAYLAND_DISPLAY, SWAYSOCK, I3SOCK, NIRI_SOCKET, YDOTOOL_SOCKET]

- reason: belongs to a terminal, which runs commands for whoever connects
  paths: ["/tmp/tmux-*/*", "/run/tmux/*/*", "/run/screen/S-*/*", "/run/uscreens/S-*/*", "/tmp/screens/S-*/*",
          "/tmp/uscreens/S-*/*", "~/.screen/*", "${SCREENDIR}/*", "/run/user/*/zellij/*/*", "/tmp/zellij-*/*/*",
          "/run/user/*/wezterm/*", "/**/tmux-[0-9]*/*", "/**/S-*/[0-9]*.*"]
  variables: [TMUX, KITTY_LISTEN_ON, WEZTERM_UNIX_SOCKET, ALACRITTY_SOCKET]

- reason: belongs to an editor, which runs commands for whoever connects
  paths: ["/run/user/*/emacs/*", "/tmp/emacs[0-9]*/*", "/run/user/*/nvim.*", "/tmp/nvim.*/*/*",
          "/**/nvim.[0-9]*.[0-9]*", "/**/vscode-ipc-*.sock"]
  variables: [NVIM, NVIM_LISTEN_ADDRESS, EMACS_SOCKET_NAME, VSCODE_IPC_HOOK, VSCODE_IPC_HOOK_CLI]

- reason: belongs to a service that starts machines or programs for whoever connects
  paths: ["/run/libvirt/*", "/run/user/*/libvirt/*", /var/lib/lxd/unix.socket, /var/lib/incus/unix.socket,
          /run/incus/unix.socket, /var/snap/lxd/common/lxd/unix.socket, /run/snapd.socket, "/run/WSL/*",
          "/**/supervisor.sock", "~/.pm2/rpc.sock"]
  variables: [WSL_INTEROP]
