#include "backends/common/process/init/usage.h"

#include <sys/statvfs.h>

enum { KB = 1024 };

typedef struct {
    const ProcessTree *tree;
    int64_t processes;
    int64_t resident_kb;
    Footprint footprint;
} Tally;

static void add_roughly(void *context, const Member *member)
{
    Tally *tally = context;
    tally->processes++;
    tally->resident_kb += member->resident_kb;
}

static void add_exactly(void *context, const Member *member)
{
    Tally *tally = context;
    Footprint footprint = process_tree_footprint(tally->tree, member);
    tally->footprint.private_kb += footprint.private_kb;
    tally->footprint.shared_kb += footprint.shared_kb;
}

static int64_t shm_files_kb(void)
{
    struct statvfs shm;
    if (statvfs("/dev/shm", &shm) != 0) {
        return 0;
    }
    return (int64_t)((shm.f_blocks - shm.f_bfree) * shm.f_frsize / KB);
}

static int64_t exact_kb(ProcessTree *tree, int64_t files_kb)
{
    Tally tally = {.tree = tree};
    process_tree_scan(tree, add_exactly, &tally);
    /* A mapped file in /dev/shm is in both figures. */
    int64_t mapped_kb = tally.footprint.shared_kb;
    return tally.footprint.private_kb + (mapped_kb > files_kb ? mapped_kb : files_kb);
}

UsageVerdict usage_sample(ProcessTree *tree, const Capabilities *limits, bool own_shm)
{
    Tally tally = {.tree = tree};
    process_tree_scan(tree, add_roughly, &tally);
    if (limits->max_processes > 0 && tally.processes > limits->max_processes) {
        return USAGE_OVER_PROCESSES;
    }
    /* Resident sizes are cheap and too high, so they only say when to look closely. */
    int64_t files_kb = own_shm ? shm_files_kb() : 0;
    if (limits->memory_mb <= 0 || (tally.resident_kb + files_kb) / KB < limits->memory_mb) {
        return USAGE_WITHIN_LIMITS;
    }
    /* Twice: a pass that meets a fork or a vfork counts some pages double. */
    for (int look = 0; look < 2; look++) {
        if (exact_kb(tree, files_kb) / KB < limits->memory_mb) {
            return USAGE_WITHIN_LIMITS;
        }
    }
    return USAGE_OVER_MEMORY;
}
