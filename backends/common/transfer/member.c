#include "backends/common/transfer/member.h"

#include <stdlib.h>
#include <string.h>

/* The last second that a tar header can hold, in the year 2242. */
static const uint64_t LATEST_TIME = 077777777777;

typedef struct {
    uint64_t type;
    uint64_t mode;
    uint64_t modified;
    uint64_t offset;
    uint64_t size;
} Frame;

void member_add_frame(Text *frames, const Member *member)
{
    const Frame frame = {member->type, member->mode, (uint64_t)member->modified, member->offset,
                         member->size};
    text_add_bytes(frames, (const char *)&frame, sizeof frame);
    text_addf(frames, "%s%c%s%c", member->path, '\0', member->link ? member->link : "", '\0');
}

static const char *take_bytes(Mapping *rest, size_t length)
{
    if (length > rest->length) {
        return NULL;
    }
    *rest = (Mapping){rest->bytes + length, rest->length - length};
    return rest->bytes - length;
}

bool member_take_frame(Mapping *rest, Member *member)
{
    Frame frame;
    const char *numbers = take_bytes(rest, sizeof frame);
    const char *path = take_bytes(rest, strnlen(rest->bytes, rest->length) + 1);
    const char *link = take_bytes(rest, strnlen(rest->bytes, rest->length) + 1);
    if (!numbers || !path || !link) {
        return false;
    }
    memcpy(&frame, numbers, sizeof frame);
    *member = (Member){.path = path,
                       .type = (NodeType)frame.type,
                       .mode = (unsigned)frame.mode & NODE_MODE_BITS,
                       .modified = frame.modified <= LATEST_TIME ? (int64_t)frame.modified : 0,
                       .link = frame.type == NODE_LINK || frame.type == NODE_NONE ? link : NULL,
                       .offset = (size_t)frame.offset,
                       .size = (size_t)frame.size};
    return frame.type <= NODE_DEVICE;
}

static int compare_members(const void *left, const void *right)
{
    return strcmp(((const Member *)left)->path, ((const Member *)right)->path);
}

void members_sort(Members *members)
{
    if (members->count > 0) {
        qsort(members->items, members->count, sizeof(Member), compare_members);
    }
}

Member *members_find(const Members *members, const char *path)
{
    const Member key = {.path = path};
    return members->count
               ? bsearch(&key, members->items, members->count, sizeof key, compare_members)
               : NULL;
}
