/* Where database clients connect, and which statements wipe data. */
#include "tests/unit/support/risk_support.h"

#include "engine/base/escape.h"
#include "engine/base/path.h"

/* Its hosts and sockets, by their last component. */
static const char *endpoints_of(Fixture *fixture, const char *line)
{
    const Analyser analyser = risk_analyser(fixture);
    const Analysis analysis = analyse_line(fixture->arena, &analyser, line);
    Strings found = {0};
    for (size_t i = 0; i < analysis.parts.count; i++) {
        const CapSet *needs = &analysis.parts.items[i].needs;
        for (size_t k = 0; k < needs->count; k++) {
            if (needs->items[k].kind == CAP_NET || needs->items[k].kind == CAP_SOCKET) {
                strings_push(fixture->arena, &found, path_name(needs->items[k].value));
            }
        }
    }
    return str_format(fixture->arena, "%s -> %s", line, strings_join(fixture->arena, &found, " "));
}

static void a_client_requests_its_own_port_or_socket_alone(void **state)
{
    static const char *const LINES[][2] = {
        {"psql -h 127.0.0.1 -p 6543", "127.0.0.1:6543"},
        {"psql -p6543 -hlocalhost shop", "localhost:6543"},
        {"psql --port=6543 --host ::1", "[::1]:6543"},
        {"psql -h a.test,b.test -p 1,2", "a.test:1 b.test:2"},
        {"psql -p 6543", ".s.PGSQL.6543"},
        {"psql -h /srv/db", ".s.PGSQL.5432"},
        {"psql -h \"$PWD/not-started\"", ""},
        {"psql postgresql://u:p@localhost/shop", "localhost:5432"},
        {"psql \"postgres://u:$word@localhost:1/shop\"", "localhost:1"},
        {"psql 'postgres:///shop?host=localhost&port=1'", "localhost:1"},
        {"psql postgres://%2Fsrv%2Fdb:1/shop", ".s.PGSQL.1"},
        {"psql -d \"host=localhost port = '1'\" -p 2", "localhost:1"},
        {"PGHOST=localhost PGPORT=1 pg_dump shop", "localhost:1"},
        {"export PGPORT=1; env PGHOST=localhost psql -p 2", "localhost:2"},
        {"psql -h localhost -p \"$(cat port)\"", ""},
        {"psql -h a.test -p \"$(cat port)\"", "a.test"},
        {"psql \"$(cat url)\"", ""},
        {"psql --help", ""},
        {"pg_restore -l a.dump", ""},
        {"mysql -h 127.0.0.1 -P 1 -psecret", "127.0.0.1:1"},
        {"mariadb --socket=/srv/s", "s"},
        {"mysql -h 127.0.0.1 -S /srv/s", "127.0.0.1:3306"},
        {"MYSQL_UNIX_PORT=/srv/s mysql -h localhost", "s"},
        {"MYSQL_TCP_PORT=1 mariadb-dump --protocol=tcp shop", "localhost:1"},
        {"redis-cli ping", "127.0.0.1:6379"},
        {"valkey-cli -u redis://:word@localhost/0 ping", "localhost:6379"},
        {"redis-cli -s /srv/s ping", "s"},
        {"mongosh mongodb://localhost:1,localhost/shop", "localhost:1 localhost:27017"},
        {"mongosh localhost:1/shop", "localhost:1"},
        {"mongodump --host set/localhost:1", "localhost:1"},
        {"mongosh --nodb", ""},
        {"uv run psql -h localhost", "localhost:5432"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        assert_string_equal(endpoints_of(fixture, LINES[i][0]),
                            str_format(fixture->arena, "%s -> %s", LINES[i][0], LINES[i][1]));
    }
}

static void assert_statement(Fixture *fixture, const char *statement, const char *level)
{
    Arena *arena = fixture->arena;
    const char *quoted = escape_shell_words(arena, &(Strings){&statement, 1, 1});
    assert_risk(fixture, str_format(arena, "sqlite3 a.db %s", quoted), level);
    assert_risk(fixture, str_format(arena, "psql <<'END'\n%s\nEND", statement), level);
    assert_risk(fixture, str_format(arena, "echo %s | docker exec -i db mysql", quoted), level);
}

static void statements_that_wipe_are_dangerous(void **state)
{
    static const char *const STATEMENTS[] = {
        "DROP TABLE a",
        "select 1; drop\n  schema public cascade",
        "/* it's old */ TRUNCATE a",
        "Delete From a",
        "delete from a -- where id = 1",
        "delete from a; select 1 from b where c",
        "delete from a where 1=1",
        "delete from a using (select 1 from b where c) d",
        "with gone as (delete from a returning *) select 1 from gone where b",
        "begin; delete from \"where\"; commit",
        "alter table a drop column b",
        ".headers on\ndelete from a;",
        "select 'it\\'s'; drop table a",
    };
    for (size_t i = 0; i < COUNT_OF(STATEMENTS); i++) {
        assert_statement(*state, STATEMENTS[i], "dangerous");
    }
}

static void their_harmless_neighbours_are_not(void **state)
{
    static const char *const STATEMENTS[] = {
        "delete from a where id = 1",
        "DELETE FROM a\nWHERE id IN (select id from b)",
        "select * from log where text = 'drop table a; delete from b'",
        "select truncate(1.5, 0), deleted from a",
        "select 1 -- drop table a",
        "create table a (b int references c on delete cascade)",
        "grant select, delete, truncate on a to b",
        "alter table a alter b drop not null",
        "explain delete from a",
    };
    for (size_t i = 0; i < COUNT_OF(STATEMENTS); i++) {
        assert_statement(*state, STATEMENTS[i], "caution");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_client_requests_its_own_port_or_socket_alone),
        FIXTURE_TEST(statements_that_wipe_are_dangerous),
        FIXTURE_TEST(their_harmless_neighbours_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
