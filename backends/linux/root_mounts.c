/* Runs between fork and exec: no allocation, and only async-signal-safe calls.
 *
 * Confined commands can change the trees involved, earlier or at this very moment. So no path is
 * opened through a link, and each mount point is found from the descriptor of the mount above it.
 */
#include "backends/linux/root_mounts.h"

#include "backends/linux/open_exact.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/view/packages.h"

#include <limits.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mount.h>
#include <sys/stat.h>

enum {
    OPEN_DIRECTORY_MODE = 0755,
    INERT = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
    SEALED = INERT | MOUNT_ATTR_RDONLY,
    /* A device on a read-only mount can be written, but its mode and owner cannot be changed. */
    DEVICE = MOUNT_ATTR_NOSUID | MOUNT_ATTR_RDONLY,
};

#define EMPTY_LAYERS ROOT_SUPPORT "/layer-"
#define RELATIVE(path) (&(path)[1])

typedef struct {
    const Layout *layout;
    SetupFailure *failure;
    int root;
    size_t next; /* the entry to build */
} Builder;

/* A mount, as the parent of others. */
typedef struct {
    const char *path;
    int fd;
    bool is_ours;     /* mount points may be made in it */
    bool is_skeleton; /* it holds nothing else, and is read-only in the end */
} Base;

static bool attach(int mount, int target)
{
    return move_mount(mount, "", target, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) ==
           0;
}

static bool restrict_mount(int mount, unsigned flags, uint64_t attributes)
{
    struct mount_attr change = {.attr_set = attributes};
    return mount_setattr(mount, "", AT_EMPTY_PATH | flags, &change, sizeof change) == 0;
}

/* A detached copy of a tree, with the mounts in it. */
static int copy_tree(int directory, const char *path, uint64_t attributes)
{
    AUTO_CLOSE int tree = open_tree(directory, path,
                                    OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE |
                                        AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW);
    return tree >= 0 && restrict_mount(tree, AT_RECURSIVE, attributes) ? fd_take(&tree) : -1;
}

/* `options` is keys and values in turn, up to a NULL key. A flag has a NULL value. */
static int new_filesystem(const char *type, const char *const *options, unsigned attributes)
{
    AUTO_CLOSE int context = fsopen(type, FSOPEN_CLOEXEC);
    if (context < 0) {
        return -1;
    }
    for (; *options; options += 2) {
        const unsigned command = options[1] ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG;
        if (fsconfig(context, command, options[0], options[1], 0) != 0) {
            return -1;
        }
    }
    if (fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0) {
        return -1;
    }
    return fsmount(context, FSMOUNT_CLOEXEC, attributes);
}

static int new_skeleton(const char *mode)
{
    return new_filesystem("tmpfs", (const char *const[]){"mode", mode, NULL},
                          INERT | MOUNT_ATTR_STRICTATIME);
}

static int make_point(int base, const char *relative, bool is_directory);

/* Opens the directory that holds `relative`, making it if need be. */
static int make_parent(int base, const char *relative)
{
    char parent[PATH_MAX];
    const size_t length = (size_t)(path_name(relative) - relative);
    if (length == 0) {
        return fcntl(base, F_DUPFD_CLOEXEC, 0);
    }
    if (length > sizeof parent) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(parent, relative, length);
    parent[length - 1] = '\0';
    return make_point(base, parent, true);
}

/* Opens a mount point in a tree of ours, making it if need be. A link in its place goes. */
static int make_point(int base, const char *relative, bool is_directory)
{
    const unsigned flags = is_directory ? O_DIRECTORY : 0;
    const int existing = open_exact(base, relative, flags);
    if (existing >= 0 || (errno != ENOENT && errno != ELOOP)) {
        return existing;
    }
    const bool meets_link = errno == ELOOP;
    const char *name = path_name(relative);
    AUTO_CLOSE int made_parent = name == relative ? -1 : make_parent(base, relative);
    const int parent = name == relative ? base : made_parent;
    char text = '\0';
    if (parent < 0 || (meets_link && readlinkat(parent, name, &text, 1) > 0 &&
                       unlinkat(parent, name, 0) != 0 && errno != ENOENT)) {
        return -1;
    }
    const int made = is_directory ? mkdirat(parent, name, OPEN_DIRECTORY_MODE)
                                  : mknodat(parent, name, S_IFREG, 0);
    return made == 0 || errno == EEXIST ? open_exact(parent, name, flags) : -1;
}

/* Takes over `mount`, which may be the -1 of a failure, and attaches it in the new root. */
static bool place(const Builder *builder, int mount, const char *path, bool is_directory)
{
    AUTO_CLOSE int owned = mount;
    AUTO_CLOSE int target =
        owned < 0 ? -1 : make_point(builder->root, RELATIVE(path), is_directory);
    return (target >= 0 && attach(owned, target)) || setup_failed(builder->failure, "mount", path);
}

/* On a writable mount, its time of access says when the run last tried a secret file. */
static bool build_closed_link(int root)
{
    const char *name = RELATIVE(CLOSED_LINK);
    const struct timespec never[2] = {{0}, {.tv_nsec = UTIME_OMIT}};
    if (symlinkat(CLOSED_FILE, root, name) != 0 ||
        utimensat(root, name, never, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    AUTO_CLOSE int link = copy_tree(root, name, INERT);
    return link >= 0 && move_mount(link, "", root, name, MOVE_MOUNT_F_EMPTY_PATH) == 0;
}

static bool build_support(const Builder *builder)
{
    const int root = builder->root;
    if (mkdirat(root, RELATIVE(ROOT_SUPPORT), OPEN_DIRECTORY_MODE) != 0 ||
        mkdirat(root, RELATIVE(CLOSED_DIRECTORY), 0) != 0 ||
        mkdirat(root, RELATIVE(ROOT_PINS), 0) != 0 ||
        mknodat(root, RELATIVE(CLOSED_FILE), S_IFSOCK, 0) != 0 || !build_closed_link(root)) {
        return setup_failed(builder->failure, "create", ROOT_SUPPORT);
    }
    const Text *excludes = &builder->layout->git_excludes;
    if (!excludes->length) {
        return true;
    }
    AUTO_CLOSE int fd =
        openat(root, RELATIVE(ROOT_GIT_EXCLUDES), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR);
    return (fd >= 0 && fd_write_all(fd, excludes->bytes, excludes->length)) ||
           setup_failed(builder->failure, "create", ROOT_GIT_EXCLUDES);
}

static bool build_dev(const Builder *builder)
{
    static const char *const DEVICES[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                          "/dev/random", "/dev/urandom", "/dev/tty"};
    static const char *const LINKS[][2] = {
        {"/dev/fd", "/proc/self/fd"},       {"/dev/stdin", "/proc/self/fd/0"},
        {"/dev/stdout", "/proc/self/fd/1"}, {"/dev/stderr", "/proc/self/fd/2"},
        {"/dev/ptmx", "pts/ptmx"},
    };
    if (mkdirat(builder->root, "dev", OPEN_DIRECTORY_MODE) != 0) {
        return setup_failed(builder->failure, "create", "/dev");
    }
    /* The new root holds no link yet, so these are placed by name, which takes fewer calls. */
    for (size_t i = 0; i < COUNT_OF(DEVICES); i++) {
        const char *point = RELATIVE(DEVICES[i]);
        AUTO_CLOSE int device = copy_tree(AT_FDCWD, DEVICES[i], DEVICE);
        if (device < 0 || mknodat(builder->root, point, S_IFREG, 0) != 0 ||
            move_mount(device, "", builder->root, point, MOVE_MOUNT_F_EMPTY_PATH) != 0) {
            return setup_failed(builder->failure, "mount", DEVICES[i]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(LINKS); i++) {
        if (symlinkat(LINKS[i][1], builder->root, RELATIVE(LINKS[i][0])) != 0) {
            return setup_failed(builder->failure, "create", LINKS[i][0]);
        }
    }
    const char *const terminals[] = {"ptmxmode", "0666", "mode", "0620", NULL};
    const char *const shared[] = {"mode", "1777", "size", builder->layout->shared_size, NULL};
    return place(builder, new_filesystem("devpts", terminals, MOUNT_ATTR_NOSUID), "/dev/pts",
                 true) &&
           place(builder, new_filesystem("tmpfs", shared, INERT), "/dev/shm", true);
}

/* Uid 0 owns the kernel's settings there, even without capabilities, and a chmod of one would show
 * on the host. Debuggers prefer to write /proc/PID/mem, but fall back on ptrace. */
static bool build_proc(const Builder *builder)
{
    const unsigned attributes = builder->layout->is_superuser ? SEALED : INERT;
    return place(builder, copy_tree(AT_FDCWD, "/proc", attributes), "/proc", true);
}

/* The next entry, if it lies within `path`. */
static const ViewEntry *next_within(const Builder *builder, const char *path)
{
    const FsView *view = &builder->layout->view;
    const ViewEntry *entry =
        builder->next < view->entries.count ? &view->entries.items[builder->next] : NULL;
    return entry && path_within(path, entry->path) ? entry : NULL;
}

static void write_decimal(char *digits, unsigned number)
{
    enum { BASE = 10 };
    for (unsigned rest = number; rest; rest /= BASE) {
        digits++;
    }
    digits += number == 0;
    *digits = '\0';
    do {
        *--digits = (char)('0' + number % BASE);
        number /= BASE;
    } while (number);
}

static int copy_source(const ViewEntry *entry)
{
    AUTO_CLOSE int source =
        open_exact(AT_FDCWD, entry->source, entry->shape == SHAPE_LINK ? O_NOFOLLOW : 0);
    if (source < 0) {
        return -1;
    }
    if (path_within("/dev", entry->source) && !path_within("/dev/shm", entry->source)) {
        return copy_tree(source, "", DEVICE);
    }
    return copy_tree(source, "", entry->access == VIEW_WRITE ? INERT : SEALED);
}

enum { LAYER_NAME = sizeof ":/proc/self/fd/2147483647" };

/* Opens a directory, and appends a name for it that needs no escaping and fits a mount option. */
static int add_layer(char *option, int base, const char *directory)
{
    const int fd = open_exact(base, directory, O_DIRECTORY);
    if (fd >= 0) {
        char *end = stpcpy(option + strlen(option), *option ? ":/proc/self/fd/" : "/proc/self/fd/");
        write_decimal(end, (unsigned)fd);
    }
    return fd;
}

/* -1 where the kernel or the filesystem has no such overlay. */
static int new_overlay(const char *upper_path, const char *work_path, const Strings *below)
{
    char upper[LAYER_NAME] = "";
    char work[LAYER_NAME] = "";
    char lower[MOST_LOWER_LAYERS * LAYER_NAME] = "";
    AUTO_CLOSE int upper_fd = add_layer(upper, AT_FDCWD, upper_path);
    AUTO_CLOSE int work_fd = add_layer(work, AT_FDCWD, work_path);
    int lower_fds[MOST_LOWER_LAYERS];
    bool opened = upper_fd >= 0 && work_fd >= 0;
    for (size_t i = 0; i < below->count; i++) {
        lower_fds[i] = add_layer(lower, AT_FDCWD, below->items[i]);
        opened = opened && lower_fds[i] >= 0;
    }
    /* Unless it is volatile, unmounting it waits for all that the disk has yet to write. */
    const char *const options[] = {"userxattr", NULL,  "volatile", NULL, "lowerdir", lower,
                                   "upperdir",  upper, "workdir",  work, NULL};
    const int mount = opened ? new_filesystem("overlay", options, INERT) : -1;
    for (size_t i = 0; i < below->count; i++) {
        fd_close(&lower_fds[i]);
    }
    return mount;
}

int root_mounts_read_only_overlay(const char *layers)
{
    const char *const options[] = {"userxattr", NULL, "xino", "on", "lowerdir", layers, NULL};
    return new_filesystem("overlay", options, SEALED);
}

static int new_read_only_overlay(const Builder *builder, const ViewEntry *entry)
{
    char empty[sizeof EMPTY_LAYERS "4294967295"];
    write_decimal(stpcpy(empty, RELATIVE(EMPTY_LAYERS)), (unsigned)builder->next);
    struct stat status;
    if (lstat(entry->source, &status) != 0 || mkdirat(builder->root, empty, 0) != 0 ||
        fchmodat(builder->root, empty, status.st_mode & ACCESSPERMS, 0) != 0) {
        return -1;
    }
    char lower[2 * LAYER_NAME] = "";
    AUTO_CLOSE int top = add_layer(lower, builder->root, empty);
    AUTO_CLOSE int tree = add_layer(lower, AT_FDCWD, entry->source);
    return top >= 0 && tree >= 0 ? root_mounts_read_only_overlay(lower) : -1;
}

static int new_tree(const Builder *builder, const ViewEntry *entry)
{
    int mount = -1;
    if (entry->layers) {
        mount = new_overlay(entry->source, entry->layers->work, &entry->layers->below);
    } else if (entry->access == VIEW_READ &&
               strings_contain(&builder->layout->without_sockets, entry->path)) {
        mount = new_read_only_overlay(builder, entry);
    }
    return mount < 0 ? copy_source(entry) : mount;
}

static void watch_text_files(const Builder *builder)
{
    char name[LAYER_NAME] = "";
    AUTO_CLOSE int support = add_layer(name, builder->root, RELATIVE(ROOT_SUPPORT));
    /* Without it, the run is taken to have opened them. */
    (void)inotify_add_watch(builder->layout->events, name, IN_OPEN | IN_CLOSE_WRITE);
}

/* The file stays in the new root, which is read-only in the end. */
static int new_text_file(const Builder *builder, const ViewEntry *entry)
{
    char name[sizeof TEXT_FILES "4294967295"];
    write_decimal(stpcpy(name, RELATIVE(TEXT_FILES)), (unsigned)builder->next);
    if (!path_within(ROOT_SUPPORT, entry->path)) {
        watch_text_files(builder);
    }
    AUTO_CLOSE int fd =
        openat(builder->root, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (fd < 0 || !fd_write_all(fd, entry->source, strlen(entry->source))) {
        return -1;
    }
    fd_close(&fd);
    return copy_tree(builder->root, name, SEALED);
}

static int copy_mask(int root, const ViewEntry *entry, bool is_directory)
{
    if (!is_directory && entry->cause == CAUSE_SECRET_FILE) {
        return copy_tree(root, RELATIVE(CLOSED_LINK), INERT);
    }
    return copy_tree(root, is_directory ? RELATIVE(CLOSED_DIRECTORY) : RELATIVE(CLOSED_FILE),
                     SEALED);
}

static bool build_below(Builder *builder, const Base *base);

/* The owner's editor may have replaced the file since `target` was opened. */
static bool attach_by_name(int mount, int base, const char *relative, int target)
{
    enum { MOST_TRIES = 8 };
    bool is_attached = attach(mount, target);
    for (int tries = 0; !is_attached && errno == ENOENT && tries < MOST_TRIES; tries++) {
        AUTO_CLOSE int replaced = open_exact(base, relative, O_NOFOLLOW);
        is_attached = replaced >= 0 && attach(mount, replaced);
    }
    return is_attached;
}

static bool build_mount(Builder *builder, const Base *base, const ViewEntry *entry)
{
    /* A hidden directory with something granted inside can be passed through, but not listed. */
    const bool is_passage = entry->access == VIEW_HIDDEN && next_within(builder, entry->path);
    const bool is_skeleton = is_passage || entry->origin == ORIGIN_EMPTY;
    AUTO_CLOSE int mount = -1;
    if (is_skeleton) {
        mount = new_skeleton(is_passage ? "0111" : "0755");
    } else if (entry->access == VIEW_HIDDEN) {
        mount = copy_mask(builder->root, entry, entry->shape == SHAPE_DIRECTORY);
    } else if (entry->origin == ORIGIN_TEXT) {
        mount = new_text_file(builder, entry);
    } else {
        mount = new_tree(builder, entry);
    }

    const char *relative = path_below(base->path, entry->path);
    AUTO_CLOSE int target = -1;
    if (mount >= 0) {
        target = base->is_ours ? make_point(base->fd, relative, entry->shape == SHAPE_DIRECTORY)
                               : open_exact(base->fd, relative, O_NOFOLLOW);
    }
    /* A file that has gone since the plan needs no mount. A directory may only have moved. */
    if (target < 0 && errno == ENOENT && entry->shape != SHAPE_DIRECTORY) {
        return true;
    }
    if (target < 0 || !attach_by_name(mount, base->fd, relative, target)) {
        return (errno == ENOENT && entry->shape != SHAPE_DIRECTORY) ||
               setup_failed(builder->failure, "mount", entry->path);
    }
    fd_close(&target);

    const Base inner = {entry->path, mount, is_skeleton || entry->origin == ORIGIN_PRIVATE,
                        is_skeleton};
    return build_below(builder, &inner) && (!is_skeleton || restrict_mount(mount, 0, SEALED) ||
                                            setup_failed(builder->failure, "seal", entry->path));
}

static bool build_entry(Builder *builder, const Base *base, const ViewEntry *entry)
{
    const char *relative = path_below(base->path, entry->path);
    if (entry->cause == CAUSE_PIN) {
        return true; /* see root_mounts_pin() */
    }
    if (entry->origin == ORIGIN_LINK) {
        AUTO_CLOSE int parent = make_parent(base->fd, relative);
        return (parent >= 0 &&
                (symlinkat(entry->source, parent, path_name(relative)) == 0 || errno == EEXIST)) ||
               setup_failed(builder->failure, "create", entry->path);
    }
    /* Outside a skeleton it needs a mount of its own, to be empty and read-only. */
    if (entry->origin == ORIGIN_EMPTY && base->is_skeleton) {
        AUTO_CLOSE int made = make_point(base->fd, relative, true);
        return made >= 0 || setup_failed(builder->failure, "create", entry->path);
    }
    return build_mount(builder, base, entry);
}

static bool build_below(Builder *builder, const Base *base)
{
    for (const ViewEntry *entry; (entry = next_within(builder, base->path));) {
        builder->next++;
        if (!build_entry(builder, base, entry)) {
            return false;
        }
    }
    return true;
}

static bool mount_overlays(const Overlays *overlays, SetupFailure *failure)
{
    for (size_t i = 0; i < overlays->count; i++) {
        const Overlay *overlay = &overlays->items[i];
        AUTO_CLOSE int mount = new_overlay(overlay->upper, overlay->work, &overlay->below);
        AUTO_CLOSE int target = mount < 0 ? -1 : open_exact(AT_FDCWD, overlay->merged, O_DIRECTORY);
        if ((target < 0 || !attach(mount, target)) && !overlay->may_stay_empty) {
            return setup_failed(failure, "mount an overlay of", overlay->path);
        }
    }
    return true;
}

bool root_mounts_enter(const Layout *layout, SetupFailure *failure)
{
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) {
        return setup_failed(failure, "make the mounts private", NULL);
    }
    if (!mount_overlays(&layout->overlays, failure)) {
        return false;
    }
    /* On top of the old root it is in nobody's way: absolute paths still start beneath it. */
    AUTO_CLOSE int root = new_skeleton("0755");
    if (root < 0 || move_mount(root, "", AT_FDCWD, "/", MOVE_MOUNT_F_EMPTY_PATH) != 0) {
        return setup_failed(failure, "mount", "/");
    }
    Builder builder = {layout, failure, root, 0};
    const Base base = {"/", root, true, true};
    if (!build_support(&builder) || !build_dev(&builder) || !build_proc(&builder) ||
        !build_below(&builder, &base)) {
        return false;
    }
    if (!restrict_mount(root, 0, SEALED) || fchdir(root) != 0 ||
        syscall(SYS_pivot_root, ".", ".") != 0 || umount2(".", MNT_DETACH) != 0) {
        return setup_failed(failure, "enter the new root", NULL);
    }
    return root_mounts_pin(&layout->view, failure);
}

/* A directory cannot be renamed while it is a mount point anywhere in the namespace. A mount in its
 * own place would also keep files from being renamed or linked into it and out of it. So the mount
 * goes on a copy of the directory, in a corner that nobody can enter. */
static bool pin(int corner, unsigned number, const char *path)
{
    char name[sizeof "4294967295"];
    write_decimal(name, number);
    AUTO_CLOSE int directory = open_exact(AT_FDCWD, path, O_DIRECTORY);
    AUTO_CLOSE int copy = directory < 0 ? -1 : copy_tree(directory, "", SEALED);
    AUTO_CLOSE int point = copy < 0 ? -1 : make_point(corner, name, true);
    AUTO_CLOSE int cover = point < 0 ? -1 : copy_tree(AT_FDCWD, CLOSED_DIRECTORY, SEALED);
    return cover >= 0 && attach(copy, point) && attach(cover, copy);
}

bool root_mounts_pin(const FsView *view, SetupFailure *failure)
{
    AUTO_CLOSE int corner = -1;
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (entry->cause != CAUSE_PIN) {
            continue;
        }
        if (corner < 0 &&
            ((corner = new_skeleton("0")) < 0 ||
             move_mount(corner, "", AT_FDCWD, ROOT_PINS, MOVE_MOUNT_F_EMPTY_PATH) != 0)) {
            return setup_failed(failure, "mount", ROOT_PINS);
        }
        if (!pin(corner, (unsigned)i, entry->path)) {
            return setup_failed(failure, "mount", entry->path);
        }
    }
    return corner < 0 || restrict_mount(corner, 0, SEALED) ||
           setup_failed(failure, "seal", ROOT_PINS);
}

bool root_mounts_restore(const ViewEntry *entry, size_t number, int target, bool is_directory)
{
    char text[sizeof TEXT_FILES "4294967295"];
    write_decimal(stpcpy(text, TEXT_FILES), (unsigned)number);
    AUTO_CLOSE int mount = -1;
    if (entry->origin == ORIGIN_TEXT && !is_directory) {
        mount = copy_tree(AT_FDCWD, text, SEALED);
    } else if (entry->access == VIEW_HIDDEN) {
        AUTO_CLOSE int root = open("/", O_PATH | O_CLOEXEC);
        mount = copy_mask(root, entry, is_directory);
    } else {
        mount = copy_tree(target, "", SEALED);
    }
    return mount >= 0 && attach(mount, target);
}
