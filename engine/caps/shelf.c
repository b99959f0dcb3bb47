#include "engine/caps/shelf.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

#include <dirent.h>
#include <errno.h>

enum { MOST_NAMES = 300 };

Shelf shelf_list(Arena *arena, const char *directory)
{
    Shelf shelf = {0};
    DIR *listing = opendir(directory);
    while (listing && shelf.names.count < MOST_NAMES) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry) {
            shelf.complete = errno == 0;
            break;
        }
        strings_push(arena, &shelf.names, str_copy(arena, entry->d_name));
    }
    if (listing) {
        (void)closedir(listing); /* it was only read */
    }
    return shelf;
}

bool shelf_lacks(const Shelf *shelf, const char *relative)
{
    for (size_t i = 0; i < shelf->names.count; i++) {
        const char *name = shelf->names.items[i];
        if (name[0] == relative[0] && path_within(name, relative)) {
            return false;
        }
    }
    return shelf->complete;
}
