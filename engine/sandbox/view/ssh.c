#include "engine/sandbox/view/ssh.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/foreign/ssh_config.h"

#include <unistd.h>

enum { LARGEST_COPY = 256 * 1024 };

void view_add_ssh(Arena *arena, const RunSpec *spec, FsView *view)
{
    if (!capset_has_kind(&spec->capabilities->access, CAP_NET) || geteuid() == 0) {
        return;
    }
    const Strings files = ssh_config_system_includes(arena);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = path_resolve(arena, files.items[i]);
        const ViewEntry *around = view_at(view, path);
        Text content = text_new(arena);
        Error unreadable; /* then ssh cannot read it outside either */
        if (around && around->origin == ORIGIN_HOST && around->cause == CAUSE_AMBIENT &&
            file_read(path, LARGEST_COPY, &content, &unreadable)) {
            view_put(arena, view,
                     (ViewEntry){.path = path,
                                 .source = text_string(&content),
                                 .access = VIEW_READ,
                                 .origin = ORIGIN_TEXT,
                                 .shape = SHAPE_FILE});
        }
    }
    view_sort(view);
}
