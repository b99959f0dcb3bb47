#include "engine/changes/journal/plan.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/changes/node_json.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PLAN_FORMAT = 1 };

bool step_stays(const Step *step)
{
    return step->from.node.type == NODE_DIRECTORY && step->to.node.type == NODE_DIRECTORY;
}

const char *step_parent(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? str_copy_n(arena, path, (size_t)(slash - path)) : ".";
}

static int compare_paths(const void *left, const void *right)
{
    const char *one = ((const Step *)left)->path;
    const char *other = ((const Step *)right)->path;
    return strcmp(str_equal(one, ".") ? "" : one, str_equal(other, ".") ? "" : other);
}

void plan_sort(ApplyPlan *plan)
{
    Step *steps = plan->steps.items;
    if (plan->steps.count == 0) {
        return;
    }
    qsort(steps, plan->steps.count, sizeof *steps, compare_paths);
    size_t last = 0;
    for (size_t i = 1; i < plan->steps.count; i++) {
        if (!str_equal(steps[i].path, steps[last].path)) {
            steps[++last] = steps[i];
        } else if (steps[i].slot < steps[last].slot) {
            steps[last] = steps[i];
        }
    }
    plan->steps.count = last + 1;
}

Step *plan_find(const ApplyPlan *plan, const char *path)
{
    const Step key = {.path = path};
    return plan->steps.count
               ? bsearch(&key, plan->steps.items, plan->steps.count, sizeof key, compare_paths)
               : NULL;
}

void plan_touch_parents(Arena *arena, const ApplyPlan *plan)
{
    const int64_t now_ns = clock_wall_ms() * NS_PER_MS;
    for (size_t i = 0; i < plan->steps.count; i++) {
        const Step *step = &plan->steps.items[i];
        Step *parent = plan_find(plan, step_parent(arena, step->path));
        if (!step_stays(step) && parent && step_stays(parent)) {
            parent->to.node.modified_ns = now_ns;
        }
    }
}

size_t plan_count_changes(const ApplyPlan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->steps.count; i++) {
        const Step *step = &plan->steps.items[i];
        count += !step_stays(step) || step->from.node.mode != step->to.node.mode;
    }
    return count;
}

static json_t *version_to_json(Arena *arena, const Version *version)
{
    const Node *node = &version->node;
    json_t *object = node_content_to_json(arena, node);
    if (node->type != NODE_NONE) {
        json_put_number(arena, object, "modified_ns", node->modified_ns);
        json_put_number(arena, object, "owner", version->owner);
        json_put_number(arena, object, "group", version->group);
    }
    return object;
}

static Version version_from_json(Arena *arena, const json_t *object)
{
    Node node = node_content_from_json(arena, object);
    node.modified_ns = json_get_number(object, "modified_ns");
    return (Version){
        .node = node,
        .owner = (uid_t)json_get_number(object, "owner"),
        .group = (gid_t)json_get_number(object, "group"),
    };
}

static void add_step_line(Text *text, const Step *step)
{
    AUTO_ARENA Arena *scratch = arena_child(text->arena);
    json_auto_t *object = json_new_object(scratch);
    json_put_string(scratch, object, "path", step->path);
    json_put_number(scratch, object, "slot", step->slot);
    json_put(scratch, object, "from", version_to_json(scratch, &step->from));
    json_put(scratch, object, "to", version_to_json(scratch, &step->to));
    text_addf(text, "%s\n", json_line(scratch, object));
}

/* A heading, then a line a step, so that no large tree is ever built. */
bool plan_write(Arena *arena, const ApplyPlan *plan, const char *path, bool durable, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    json_auto_t *heading = json_new_object(scratch);
    json_put_number(scratch, heading, "format", PLAN_FORMAT);
    json_put_number(scratch, heading, "kind", plan->kind);
    json_put_string(scratch, heading, "workspace", plan->workspace);
    json_put_number(scratch, heading, "began_ns", plan->began_ns);
    json_put_string(scratch, heading, "holding", plan->holding);
    json_put_number(scratch, heading, "steps", (int64_t)plan->steps.count);
    Text text = text_new(scratch);
    text_addf(&text, "%s\n", json_line(scratch, heading));
    for (size_t i = 0; i < plan->steps.count; i++) {
        add_step_line(&text, &plan->steps.items[i]);
    }
    const char *draft = str_format(scratch, "%s.draft", path);
    AUTO_CLOSE int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PRIVATE_FILE_MODE);
    return (fd >= 0 && fd_write_all(fd, text.bytes, text.length) && (!durable || fsync(fd) == 0) &&
            rename(draft, path) == 0) ||
           error_errno(error, "cannot write %s", path);
}

static bool read_step(Arena *arena, const char *line, ApplyPlan *plan)
{
    json_auto_t *object = json_loads(line, 0, NULL);
    const Step step = {.path = json_get_string(arena, object, "path"),
                       .slot = json_get_number(object, "slot"),
                       .from = version_from_json(arena, json_object_get(object, "from")),
                       .to = version_from_json(arena, json_object_get(object, "to"))};
    VECTOR_PUSH(arena, &plan->steps, step);
    return step.path != NULL;
}

bool plan_read(Arena *arena, const char *path, ApplyPlan *plan, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text text = text_new(scratch);
    if (!file_read(path, SIZE_MAX, &text, error)) {
        return false;
    }
    const Strings lines = strings_split(scratch, text_string(&text), '\n');
    json_auto_t *heading = lines.count ? json_loads(lines.items[0], 0, NULL) : NULL;
    *plan = (ApplyPlan){.kind = (PlanKind)json_get_number(heading, "kind"),
                        .workspace = json_get_string(arena, heading, "workspace"),
                        .began_ns = json_get_number(heading, "began_ns"),
                        .holding = json_get_string(arena, heading, "holding")};
    bool sound = json_get_number(heading, "format") == PLAN_FORMAT && plan->workspace &&
                 json_get_number(heading, "steps") == (int64_t)lines.count - 1;
    for (size_t i = 1; sound && i < lines.count; i++) {
        sound = read_step(arena, lines.items[i], plan);
    }
    return (sound && plan_find(plan, ".")) ||
           error_set(error, "%s is damaged, or was written by a newer Bailiff", path);
}
