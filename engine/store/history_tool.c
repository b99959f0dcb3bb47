#include "engine/store/history.h"
#include "engine/store/requests.h"

static bool load_runs(Store *store, Arena *arena, const char *tool, size_t limit, Records *runs,
                      Error *error)
{
    Numbers ids = {0};
    const char *sql = "SELECT id FROM requests WHERE tool = ? ORDER BY id DESC LIMIT ?";
    if (!query_all(QUERY(store, error, sql, sql_text(tool), sql_number((int64_t)limit)), arena,
                   &ids)) {
        return false;
    }
    for (size_t i = ids.count; i-- > 0;) {
        StoredRequest request;
        if (!request_load(store, arena, ids.items[i], &request, error)) {
            return false;
        }
        VECTOR_PUSH(arena, runs, request.record);
    }
    return true;
}

bool history_of_tool(Store *store, Arena *arena, const char *tool, size_t limit, Records *runs,
                     Error *error)
{
    return transaction_begin_read(store, error) &&
           transaction_end(store, load_runs(store, arena, tool, limit, runs, error), error);
}
