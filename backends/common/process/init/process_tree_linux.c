#include "backends/common/process/init/process_tree.h"

#include "engine/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PID_LIMIT = 4 * 1024 * 1024, /* the kernel's highest pid_max */
    MARKS_SIZE = PID_LIMIT * sizeof(uint32_t),
    MAX_ANCESTRY = 4096,
    PROC_PATH_SIZE = 32,
    PROC_FILE_SIZE = 2048,
    LISTING_SIZE = 8192,
    FIELDS_FROM_PARENT_TO_RESIDENT = 20, /* in /proc/PID/stat */
};

/* A mark is the number of the pass that made it, doubled, plus one for a descendant. */
typedef enum { KIN_STRANGER, KIN_DESCENDANT, KIN_UNKNOWN } Kin;

typedef struct {
    int fd;
    ssize_t offset;
    ssize_t length;
    _Alignas(struct dirent64) char entries[LISTING_SIZE];
} Listing;

bool process_tree_open(ProcessTree *tree, pid_t ancestor)
{
    AUTO_CLOSE int proc = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (proc < 0) {
        return false;
    }
    void *marks = mmap(NULL, MARKS_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (marks == MAP_FAILED) {
        return false;
    }
    (void)madvise(marks, MARKS_SIZE, MADV_NOHUGEPAGE); /* only saves memory */
    *tree = (ProcessTree){.proc = fd_take(&proc), .ancestor = ancestor, .pass = 1, .marks = marks};
    return true;
}

void process_tree_close(ProcessTree *tree)
{
    fd_close(&tree->proc);
    (void)munmap(tree->marks, MARKS_SIZE); /* cannot fail for a whole mapping */
}

static int64_t leading_number(const char *text)
{
    int64_t number = 0;
    for (text += strspn(text, " "); *text >= '0' && *text <= '9'; text++) {
        number = number * 10 + (*text - '0');
    }
    return number;
}

/* `file` starts with a slash. */
static int open_proc_file(const ProcessTree *tree, pid_t pid, const char *file)
{
    char path[PROC_PATH_SIZE];
    char *start = path + sizeof path - strlen(file) - 1;
    memcpy(start, file, strlen(file) + 1);
    for (pid_t rest = pid; rest > 0; rest /= 10) {
        *--start = (char)('0' + rest % 10);
    }
    return openat(tree->proc, start, O_RDONLY | O_CLOEXEC);
}

/* The next entry that is named by an id, or 0. */
static pid_t next_id(Listing *listing)
{
    for (;;) {
        if (listing->offset >= listing->length) {
            listing->offset = 0;
            listing->length = getdents64(listing->fd, listing->entries, sizeof listing->entries);
        }
        if (listing->length <= 0) {
            return 0;
        }
        const struct dirent64 *entry = (const void *)(listing->entries + listing->offset);
        listing->offset += entry->d_reclen;
        int64_t id = leading_number(entry->d_name);
        if (id > 0 && id < PID_LIMIT) {
            return (pid_t)id;
        }
    }
}

static bool read_proc_file(const ProcessTree *tree, pid_t pid, const char *file,
                           char content[PROC_FILE_SIZE])
{
    AUTO_CLOSE int fd = open_proc_file(tree, pid, file);
    ssize_t length = fd < 0 ? -1 : read(fd, content, PROC_FILE_SIZE - 1);
    content[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool read_member(const ProcessTree *tree, pid_t pid, Member *member)
{
    char content[PROC_FILE_SIZE];
    if (!read_proc_file(tree, pid, "/stat", content)) {
        return false;
    }
    /* "PID (NAME) STATE PARENT ...", where the process chooses NAME, brackets and all. */
    const char *name = strchr(content, '(');
    const char *field = strrchr(content, ')');
    if (name == NULL || field == NULL || strlen(field) < strlen(") S 1")) {
        return false;
    }
    *member = (Member){.pid = pid, .zombie = field[2] == 'Z', .thread = pid};
    size_t length = (size_t)(field - name - 1);
    memcpy(member->name, name + 1, length < PROCESS_NAME_SIZE ? length : PROCESS_NAME_SIZE - 1);
    field += strlen(") S");
    member->parent = (pid_t)leading_number(field);
    for (int skipped = 0; field != NULL && skipped < FIELDS_FROM_PARENT_TO_RESIDENT; skipped++) {
        field = strchr(field + 1, ' ');
    }
    member->resident_kb = field == NULL ? 0 : leading_number(field) * (getpagesize() / 1024);
    return true;
}

/* A stranger stays one, and an id is not reused from one pass to the next. */
static Kin known_kin(const ProcessTree *tree, pid_t pid)
{
    uint32_t mark = tree->marks[pid];
    if (mark / 2 == tree->pass) {
        return (Kin)(mark % 2);
    }
    return mark == (tree->pass - 1) * 2 ? KIN_STRANGER : KIN_UNKNOWN;
}

/* Unknown when an ancestor ends meanwhile: the next pass finds the orphan under its new parent. */
static Kin trace_kin(const ProcessTree *tree, Member member)
{
    for (int depth = 0; depth < MAX_ANCESTRY; depth++) {
        if (member.parent == tree->ancestor) {
            return KIN_DESCENDANT;
        }
        if (member.parent <= 1 || member.parent >= PID_LIMIT) {
            return KIN_STRANGER;
        }
        Kin kin = known_kin(tree, member.parent);
        if (kin != KIN_UNKNOWN || !read_member(tree, member.parent, &member)) {
            return kin;
        }
    }
    return KIN_UNKNOWN;
}

/* A process whose first thread has ended looks like a zombie, with no memory, while others run. */
static void find_living_thread(const ProcessTree *tree, Member *member)
{
    AUTO_CLOSE int threads = open_proc_file(tree, member->pid, "/task");
    Listing listing = {.fd = threads};
    Member thread;
    for (pid_t id = 0; member->zombie && (id = next_id(&listing)) != 0;) {
        if (id != member->pid && read_member(tree, id, &thread)) {
            thread.pid = member->pid;
            *member = thread;
        }
    }
}

static void consider(ProcessTree *tree, pid_t pid, ProcessVisitor visit, void *context)
{
    Member member;
    Kin kin = known_kin(tree, pid);
    if (kin != KIN_STRANGER) {
        kin = read_member(tree, pid, &member) ? trace_kin(tree, member) : KIN_UNKNOWN;
    }
    if (kin != KIN_UNKNOWN) {
        tree->marks[pid] = tree->pass * 2 + kin;
    }
    if (kin != KIN_DESCENDANT) {
        return;
    }
    if (member.zombie) {
        find_living_thread(tree, &member);
    }
    visit(context, &member);
}

void process_tree_scan(ProcessTree *tree, ProcessVisitor visit, void *context)
{
    tree->pass++;
    if (lseek(tree->proc, 0, SEEK_SET) != 0) {
        return;
    }
    Listing listing = {.fd = tree->proc};
    for (pid_t pid = 0; (pid = next_id(&listing)) != 0;) {
        if (pid != tree->ancestor) {
            consider(tree, pid, visit, context);
        }
    }
}

void process_tree_forget(ProcessTree *tree)
{
    tree->pass++;
}

bool process_tree_has_strays(ProcessTree *tree)
{
    (void)tree; /* an init process adopts every orphan */
    return false;
}

static int64_t labelled_number(const char *content, const char *label)
{
    const char *found = strstr(content, label);
    return found == NULL ? 0 : leading_number(found + strlen(label));
}

Footprint process_tree_footprint(const ProcessTree *tree, const Member *member)
{
    char content[PROC_FILE_SIZE];
    if (!read_proc_file(tree, member->thread, "/smaps_rollup", content) ||
        strstr(content, "\nPss_Anon:") == NULL) {
        /* Hiding from inspection gains a process nothing. One that has gone holds nothing. */
        Member now;
        return (Footprint){.private_kb =
                               read_member(tree, member->thread, &now) ? now.resident_kb : 0};
    }
    return (Footprint){
        .private_kb =
            labelled_number(content, "\nPss_Anon:") + labelled_number(content, "\nSwapPss:"),
        .shared_kb = labelled_number(content, "\nPss_Shmem:"),
    };
}
