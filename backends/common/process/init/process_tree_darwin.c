#include "backends/common/process/init/process_tree.h"

#include <libproc.h>
#include <sys/mman.h>
#include <sys/proc.h>
#include <sys/resource.h>

enum {
    PID_LIMIT = 100000, /* the kernel's */
    /* The marks, and after them room to list every process. */
    MAPPED_SIZE = PID_LIMIT * (sizeof(uint32_t) + sizeof(pid_t)),
    MAX_ANCESTRY = 4096,
    WITH_ZOMBIES = 1,
    MICROSECONDS_PER_SECOND = 1000000,
    KB = 1024,
};

bool process_tree_open(ProcessTree *tree, pid_t ancestor)
{
    void *marks = mmap(NULL, MAPPED_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (marks == MAP_FAILED) {
        return false;
    }
    *tree = (ProcessTree){.proc = -1, .ancestor = ancestor, .marks = marks};
    /* A scan that could see nothing would enforce nothing. */
    if (proc_listallpids(NULL, 0) <= 0) {
        process_tree_close(tree);
        return false;
    }
    return true;
}

void process_tree_close(ProcessTree *tree)
{
    (void)munmap(tree->marks, MAPPED_SIZE); /* cannot fail for a whole mapping */
}

static bool describe(pid_t pid, struct proc_bsdinfo *details)
{
    return pid > 1 && pid < PID_LIMIT &&
           proc_pidinfo(pid, PROC_PIDTBSDINFO, WITH_ZOMBIES, details, sizeof *details) ==
               sizeof *details;
}

/* From the time of its start, so that a stranger who gets the same id is not taken for it. */
static uint32_t mark_of(const struct proc_bsdinfo *details)
{
    return (uint32_t)((details->pbi_start_tvsec * MICROSECONDS_PER_SECOND) +
                      details->pbi_start_tvusec) |
           1U;
}

static bool is_descendant(const ProcessTree *tree, struct proc_bsdinfo details)
{
    for (int depth = 0; depth < MAX_ANCESTRY; depth++) {
        const pid_t pid = (pid_t)details.pbi_pid;
        const pid_t parent = (pid_t)details.pbi_ppid;
        if (parent == tree->ancestor || tree->marks[pid] == mark_of(&details) ||
            getsid(pid) == tree->ancestor) {
            return true;
        }
        if (!describe(parent, &details)) {
            return false;
        }
    }
    return false;
}

/* All zero for a process that has gone. */
static struct rusage_info_v0 usage_of(pid_t pid)
{
    struct rusage_info_v0 usage = {0};
    (void)proc_pid_rusage(pid, RUSAGE_INFO_V0, (rusage_info_t *)&usage);
    return usage;
}

static Member member_of(const struct proc_bsdinfo *details)
{
    const pid_t pid = (pid_t)details->pbi_pid;
    const struct rusage_info_v0 usage = usage_of(pid);
    /* Compressed pages are in the footprint, and not resident. */
    const uint64_t bytes = usage.ri_resident_size > usage.ri_phys_footprint
                               ? usage.ri_resident_size
                               : usage.ri_phys_footprint;
    Member member = {.pid = pid,
                     .parent = (pid_t)details->pbi_ppid,
                     .zombie = details->pbi_status == SZOMB,
                     .thread = pid,
                     .resident_kb = (int64_t)(bytes / KB)};
    memcpy(member.name, details->pbi_comm, strnlen(details->pbi_comm, PROCESS_NAME_SIZE - 1));
    return member;
}

void process_tree_scan(ProcessTree *tree, ProcessVisitor visit, void *context)
{
    pid_t *pids = (pid_t *)(tree->marks + PID_LIMIT);
    const int count = proc_listallpids(pids, PID_LIMIT * sizeof *pids);
    for (int i = 0; i < count; i++) {
        struct proc_bsdinfo details;
        if (pids[i] != tree->ancestor && describe(pids[i], &details) &&
            is_descendant(tree, details)) {
            tree->marks[pids[i]] = mark_of(&details);
            const Member member = member_of(&details);
            visit(context, &member);
        }
    }
}

void process_tree_forget(ProcessTree *tree)
{
    (void)tree; /* no stranger is remembered */
}

bool process_tree_has_strays(ProcessTree *tree)
{
    return process_tree_signal(tree, 0) > 0;
}

Footprint process_tree_footprint(const ProcessTree *tree, const Member *member)
{
    (void)tree;
    return (Footprint){.private_kb = (int64_t)(usage_of(member->pid).ri_phys_footprint / KB)};
}
