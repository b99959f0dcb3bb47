#include "backends/bubblewrap/plan.h"

#include "backends/common/process/init/privileges.h"
#include "backends/linux/open_exact.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define ADD(plan, ...) add_words(plan, STRINGS((plan)->arena, __VA_ARGS__))

/* A socket of mode 0, which stands in for hidden files as it does in root_mounts.c. */
#define CLOSED_NAME "closed"

enum { BYTES_IN_MB = 1024 * 1024, OPEN_DIRECTORY_MODE = 0755 };

typedef struct {
    BwrapPlan *plan;
    const FsView *view;
    const char *support; /* on the host */
    Strings skeletons;   /* read-only once all is mounted in them */
    Error *error;
} Builder;

static void add_words(BwrapPlan *plan, Strings words)
{
    strings_extend(plan->arena, &plan->argv, &words);
}

/* Never on PATH, which may lead into the workspace. */
static const char *find_system_program(Arena *arena, const char *name)
{
    static const char *const DIRECTORIES[] = {"/usr/bin", "/bin", "/run/current-system/sw/bin"};
    for (size_t i = 0; i < COUNT_OF(DIRECTORIES); i++) {
        const char *path = path_join(arena, path_resolve(arena, DIRECTORIES[i]), name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == 0 &&
            (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && access(path, X_OK) == 0) {
            return path;
        }
    }
    return NULL;
}

/* Keeps a copy clear of the standard streams, and returns its number; or NULL with errno set. */
static const char *pass_descriptor(BwrapPlan *plan, int fd)
{
    const int copy = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0) {
        return NULL;
    }
    VECTOR_PUSH(plan->arena, &plan->descriptors, copy);
    return str_format(plan->arena, "%d", copy);
}

/* Given a name, bwrap would follow a link that another command had put there since the plan. */
static bool add_bind(BwrapPlan *plan, const char *source, const char *path, ViewAccess access,
                     Error *error)
{
    AUTO_CLOSE int fd = open_exact(AT_FDCWD, source, 0);
    const char *number = pass_descriptor(plan, fd);
    if (number == NULL) {
        return error_errno(error, "cannot mount %s", path);
    }
    ADD(plan, access == VIEW_WRITE ? "--bind-fd" : "--ro-bind-fd", number, path);
    return true;
}

/* For bwrap's own processes in the sandbox, which the command must gain nothing by tracing. */
static bool add_filters(BwrapPlan *plan, unsigned filters, Error *error)
{
    for (Filter filter = 0; filter < FILTER_COUNT; filter++) {
        if ((filters & FILTER_BIT(filter)) == 0) {
            continue;
        }
        const struct sock_fprog *program = &FILTER_PROGRAMS[filter];
        AUTO_CLOSE int fd = memfd_create("filter", MFD_CLOEXEC);
        const char *number = pass_descriptor(plan, fd);
        if (number == NULL ||
            !fd_write_all(fd, program->filter, program->len * sizeof *program->filter) ||
            lseek(fd, 0, SEEK_SET) != 0) {
            return error_errno(error, "cannot hand the seccomp filter to bwrap");
        }
        ADD(plan, "--add-seccomp-fd", number);
    }
    return true;
}

static void add_kernel_files(BwrapPlan *plan, int64_t memory_mb)
{
    ADD(plan, "--proc", "/proc", "--dev", "/dev", "--perms", "1777");
    if (memory_mb > 0 && memory_mb < INT64_MAX / BYTES_IN_MB) {
        ADD(plan, "--size", str_format(plan->arena, "%" PRId64, memory_mb * BYTES_IN_MB));
    }
    ADD(plan, "--tmpfs", "/dev/shm");
    plan->devices = STRINGS(plan->arena, "/dev/null", "/dev/zero", "/dev/full", "/dev/random",
                            "/dev/urandom", "/dev/tty");
}

/* See holder.h. */
static bool add_holder(BwrapPlan *plan, unsigned filters, Error *error)
{
    const char *cat = find_system_program(plan->arena, "cat");
    if (cat == NULL) {
        return error_set(error, "there is no cat in /usr/bin or /bin; install coreutils");
    }
    if (!add_filters(plan, filters, error)) {
        return false;
    }
    ADD(plan, "--chdir", "/", "--", cat);
    return true;
}

/* Returns the file's path on the host, or NULL. */
static const char *write_support(const Builder *builder, const char *name, const char *content)
{
    const char *path = path_join(builder->plan->arena, builder->support, name);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (fd < 0 || !fd_write_all(fd, content, strlen(content))) {
        error_errno(builder->error, "cannot write %s", path);
        return NULL;
    }
    return path;
}

static bool add_support(Builder *builder, const Host *host, const Layout *layout)
{
    BwrapPlan *plan = builder->plan;
    Arena *arena = plan->arena;
    if (!scratch_open(arena, host, &plan->scratch, builder->error)) {
        return false;
    }
    builder->support = path_join(arena, plan->scratch.path, "support");
    if (mkdir(builder->support, OPEN_DIRECTORY_MODE) != 0 ||
        mknod(path_join(arena, builder->support, CLOSED_NAME), S_IFSOCK, 0) != 0 ||
        symlink(CLOSED_FILE, path_join(arena, builder->support, path_name(CLOSED_LINK))) != 0 ||
        mkdir(path_join(arena, builder->support, path_name(CLOSED_DIRECTORY)), 0) != 0 ||
        mkdir(path_join(arena, builder->support, path_name(ROOT_PINS)), 0) != 0 ||
        mkdir(path_join(arena, builder->support, "tmp"), OPEN_DIRECTORY_MODE) != 0) {
        return error_errno(builder->error, "cannot fill %s", builder->support);
    }
    return (layout->git_excludes.length == 0 ||
            write_support(builder, path_name(ROOT_GIT_EXCLUDES),
                          text_string(&layout->git_excludes)) != NULL) &&
           add_bind(plan, builder->support, ROOT_SUPPORT, VIEW_READ, builder->error);
}

/* The entry whose mount holds this one's mount point, or NULL for the root. */
static const ViewEntry *base_of(const Builder *builder, const ViewEntry *entry)
{
    return view_at(builder->view, path_parent(builder->plan->arena, entry->path));
}

static bool is_skeleton(const ViewEntry *base)
{
    return base == NULL || base->origin == ORIGIN_EMPTY || base->access == VIEW_HIDDEN;
}

/* An earlier command may have left a link there, and bwrap would create and mount wherever that
 * leads. So it goes. A file gets mode 0, by which stage_finish() knows a mount point. */
static bool make_name(int directory, const char *name, bool is_directory)
{
    char text = '\0';
    if (readlinkat(directory, name, &text, 1) > 0 && unlinkat(directory, name, 0) != 0 &&
        errno != ENOENT) {
        return false;
    }
    const int made = is_directory ? mkdirat(directory, name, OPEN_DIRECTORY_MODE)
                                  : mknodat(directory, name, S_IFREG, 0);
    return made == 0 || errno == EEXIST;
}

/* In a private directory, which commands can write. An alias needs only its parents. */
static bool make_point(const Builder *builder, const ViewEntry *base, const ViewEntry *entry)
{
    const Strings names =
        strings_split(builder->plan->arena, path_below(base->path, entry->path), '/');
    const size_t steps = names.count - (entry->origin == ORIGIN_LINK);
    AUTO_CLOSE int reached = scratch_open_directory(base->source);
    for (size_t i = 0; reached >= 0 && i < steps; i++) {
        const bool is_directory = i + 1 < names.count || entry->shape == SHAPE_DIRECTORY;
        AUTO_CLOSE int above = fd_take(&reached);
        if (make_name(above, names.items[i], is_directory)) {
            reached = open_exact(above, names.items[i], 0);
        }
    }
    return reached >= 0 || error_errno(builder->error, "cannot mount %s", entry->path);
}

static const char *closed_file(const Builder *builder)
{
    return path_join(builder->plan->arena, builder->support, CLOSED_NAME);
}

static bool add_link_mount(const Builder *builder, const ViewEntry *entry, const char *text)
{
    BwrapPlan *plan = builder->plan;
    const char *name = str_format(plan->arena, "link-%zu", plan->links.count);
    if (symlink(text, path_join(plan->arena, builder->support, name)) != 0) {
        return error_errno(builder->error, "cannot mount %s", entry->path);
    }
    VECTOR_PUSH(plan->arena, &plan->links,
                (LinkMount){path_join(plan->arena, ROOT_SUPPORT, name), entry->path});
    /* In a skeleton, this makes the mount point. */
    return !is_skeleton(base_of(builder, entry)) ||
           add_bind(plan, closed_file(builder), entry->path, VIEW_READ, builder->error);
}

static bool add_host_link(const Builder *builder, const ViewEntry *entry)
{
    char text[PATH_MAX] = "";
    if (readlink(entry->source, text, sizeof text - 1) < 0) {
        return error_errno(builder->error, "cannot mount %s", entry->path);
    }
    return add_link_mount(builder, entry, text);
}

static void add_skeleton(Builder *builder, const char *path, const char *mode)
{
    ADD(builder->plan, "--perms", mode, "--tmpfs", path);
    strings_push(builder->plan->arena, &builder->skeletons, path);
}

static bool add_mask(Builder *builder, const ViewEntry *entry)
{
    if (entry->shape == SHAPE_DIRECTORY) {
        /* One with something granted inside can be passed through, but not listed. */
        const ViewEntry *end = builder->view->entries.items + builder->view->entries.count;
        const bool is_passage = entry + 1 < end && path_within(entry->path, entry[1].path);
        add_skeleton(builder, entry->path, is_passage ? "0111" : "0000");
        return true;
    }
    if (entry->cause == CAUSE_SECRET_FILE || entry->shape == SHAPE_LINK) {
        return add_link_mount(builder, entry, ROOT_SUPPORT "/" CLOSED_NAME);
    }
    return add_bind(builder->plan, closed_file(builder), entry->path, VIEW_READ, builder->error);
}

static bool add_text(const Builder *builder, const ViewEntry *entry)
{
    BwrapPlan *plan = builder->plan;
    if (path_within(ROOT_SUPPORT, entry->path)) {
        return write_support(builder, path_name(entry->path), entry->source) != NULL;
    }
    const char *name = str_format(plan->arena, "%s%td", path_name(TEXT_FILES),
                                  entry - builder->view->entries.items + 1);
    const char *source = write_support(builder, name, entry->source);
    return source != NULL && add_bind(plan, source, entry->path, VIEW_READ, builder->error);
}

static void add_alias(BwrapPlan *plan, const ViewEntry *base, const ViewEntry *entry)
{
    if (is_skeleton(base) ||
        !file_exists(path_join(plan->arena, base->source, path_below(base->path, entry->path)))) {
        ADD(plan, "--symlink", entry->source, entry->path);
    }
}

static bool add_source(const Builder *builder, const ViewEntry *entry)
{
    BwrapPlan *plan = builder->plan;
    if (entry->shape == SHAPE_LINK) {
        return add_host_link(builder, entry);
    }
    if (path_within("/dev", entry->source) && !path_within("/dev/shm", entry->source)) {
        ADD(plan, "--dev-bind", entry->source, entry->path);
        strings_push(plan->arena, &plan->devices, entry->path);
        return true;
    }
    return add_bind(plan, entry->source, entry->path, entry->access, builder->error);
}

static bool add_entry(Builder *builder, const ViewEntry *entry)
{
    if (entry->cause == CAUSE_PIN) {
        return true; /* see root_mounts_pin() */
    }
    const ViewEntry *base = base_of(builder, entry);
    if (base != NULL && base->origin == ORIGIN_PRIVATE && !make_point(builder, base, entry)) {
        return false;
    }
    if (entry->origin == ORIGIN_LINK) {
        add_alias(builder->plan, base, entry);
    } else if (entry->origin == ORIGIN_EMPTY && is_skeleton(base)) {
        ADD(builder->plan, "--dir", entry->path);
    } else if (entry->origin == ORIGIN_EMPTY) {
        add_skeleton(builder, entry->path, "0755");
    } else if (entry->origin == ORIGIN_TEXT) {
        return add_text(builder, entry);
    } else {
        return entry->access == VIEW_HIDDEN ? add_mask(builder, entry) : add_source(builder, entry);
    }
    return true;
}

/* The empty layer gives the overlay's top its mode, and may not lie in the tree. */
static bool add_overlaid(Builder *builder, const ViewEntry *tree)
{
    BwrapPlan *plan = builder->plan;
    Arena *arena = plan->arena;
    const char *name = str_format(arena, "layer-%zu", plan->overlaid.count);
    const char *empty = path_join(arena, ROOT_SUPPORT, name);
    struct stat status;
    if (lstat(tree->source, &status) != 0 ||
        mkdir(path_join(arena, builder->support, name), OPEN_DIRECTORY_MODE) != 0) {
        return error_errno(builder->error, "cannot mount %s", tree->path);
    }
    add_skeleton(builder, empty, str_format(arena, "%04o", status.st_mode & ACCESSPERMS));
    OverlaidTree overlaid = {.path = tree->path, .layers = str_format(arena, "%s:.", empty)};
    const ViewEntry *end = builder->view->entries.items + builder->view->entries.count;
    for (const ViewEntry *entry = tree + 1; entry < end && path_within(tree->path, entry->path);
         entry++) {
        if (base_of(builder, entry) == tree) {
            strings_push(arena, &overlaid.mounts, path_below(tree->path, entry->path));
        }
    }
    VECTOR_PUSH(arena, &plan->overlaid, overlaid);
    return true;
}

bool plan_open(Arena *arena, BwrapPlan *plan, Error *error)
{
    *plan = (BwrapPlan){.arena = arena, .cwd = "/"};
    const char *bwrap = find_system_program(arena, "bwrap");
    if (bwrap == NULL) {
        return error_set(error, "there is no bwrap of root's in /usr/bin or /bin; "
                                "install the bubblewrap package");
    }
    ADD(plan, bwrap, "--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc",
        "--unshare-uts", "--die-with-parent", "--new-session", "--cap-drop", "ALL");
    return true;
}

bool plan_run(BwrapPlan *plan, const RunSpec *spec, const Layout *layout, Error *error)
{
    Builder builder = {.plan = plan, .view = &layout->view, .error = error};
    builder.skeletons = STRINGS(plan->arena, "/", "/dev");
    if (layout->is_superuser) {
        strings_push(plan->arena, &builder.skeletons, "/proc");
    }
    plan->view = &layout->view;
    plan->cwd = spec->places->host->cwd;
    add_kernel_files(plan, spec->capabilities->memory_mb);
    if (!add_support(&builder, spec->places->host, layout)) {
        return false;
    }
    for (size_t i = 0; i < layout->view.entries.count; i++) {
        if (!add_entry(&builder, &layout->view.entries.items[i])) {
            return false;
        }
    }
    for (size_t i = layout->without_sockets.count; i-- > 0;) {
        if (!add_overlaid(&builder, view_at(&layout->view, layout->without_sockets.items[i]))) {
            return false;
        }
    }
    for (size_t i = 0; i < builder.skeletons.count; i++) {
        ADD(plan, "--remount-ro", builder.skeletons.items[i]);
    }
    return add_holder(plan, privileges_usual_filters(spec->capabilities), error);
}

bool plan_probe(BwrapPlan *plan, Error *error)
{
    if (!add_bind(plan, "/", "/", VIEW_READ, error)) {
        return false;
    }
    add_kernel_files(plan, 1);
    return add_holder(plan, FILTER_BIT(FILTER_COMMON), error);
}

void plan_close(BwrapPlan *plan, Strings *notes)
{
    for (size_t i = 0; i < plan->descriptors.count; i++) {
        fd_close(&plan->descriptors.items[i]);
    }
    scratch_close(plan->arena, &plan->scratch, false, notes);
}
