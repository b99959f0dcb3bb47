# Database clients and migration tools. Their languages can write files and run commands, so no
# query is safe.

_shared:
  - &destroys {wipes: true, reason: deletes data for good}
  - &empties {wipes: true, runs_code: true, reason: can empty the database}
  - &client {runs_code: true, reason: runs statements on a database}
  - &sql_client {<<: *client, stdin: sql}
  - &migrates {runs_code: true, operands: argument}
  - &migrator {<<: *migrates, level: unknown, stem: 1, reason: can change a database}
  - &postgres
    port: 5432
    sockets: /var/run/postgresql/.s.PGSQL.PORT /tmp/.s.PGSQL.PORT
    variables: {server: [PGHOST, PGHOSTADDR], port: PGPORT, connection: PGDATABASE}
  - &postgres_flags {-h --host: server, -p --port: port, -U --username: data, -d --dbname --maintenance-db: connection}
  - &mysql
    host: localhost
    port: 3306
    sockets: /var/run/mysqld/mysqld.sock /var/lib/mysql/mysql.sock /tmp/mysql.sock
    socket_host: localhost
    variables: {server: MYSQL_HOST, port: MYSQL_TCP_PORT, socket: MYSQL_UNIX_PORT}
  - &mysql_flags
    -h --host: server
    -P --port: port
    -S --socket: socket
    -u --user -D --database --protocol --default-character-set: data
    -p --password: data?
    --defaults-file --defaults-extra-file: key
  - &mysql_by_tcp {with: --protocol, without: -S --socket, server: {host: localhost, port: 3306, variables: {server: MYSQL_HOST, port: MYSQL_TCP_PORT}}}
  - &mongo {host: 127.0.0.1, port: 27017}
  - &mongo_flags {-h --host: server, --port: port, --uri: connection, -u --username -p --password --authenticationDatabase: data}
  - &mongo_wipes "*.dropDatabase(* *.drop(* *.deleteMany({})* *.deleteMany({?})* *.deleteMany()* *.remove({})*"
  - &redis_flags {-h: server, -p: port, -s: socket, -u: connection, -a -n -r -i -t -d --user --pass --pattern: data}

sqlite3|sqlite duckdb:
  <<: *sql_client
  style: words
  info: --version -version --help -help
  operands: write sql
  switches: -readonly --readonly -header -noheader -column -json -csv -line -list -table -box -markdown -batch -bail
  flags: {-cmd --cmd -c -s: sql, -init: key, -separator -nullvalue: data}
  cases:
    - {first: ":memory:", <<: *client, operands: data code, recast: {-cmd --cmd -c -s: code}}
    - {with: -readonly --readonly, <<: *client, operands: read code}
    - {count: 2, any: "[Ss][Ee][Ll][Ee][Cc][Tt][[:space:]]* .schema* .tables*", <<: *client, operands: read sql}
  examples:
    sqlite3 /srv/a.db 'select 1': caution read:/srv/a.db !write:/srv/a.db
    sqlite3 /srv/a.db 'delete from t where id = 1': caution write:/srv/a.db
    sqlite3 a.db 'DELETE FROM t': dangerous
    sqlite3 a.db .tables 'drop table t': dangerous
    echo 'delete from t;' | sqlite3 a.db: dangerous
    sqlite3 --version: safe

psql pgcli:
  <<: *sql_client
  server: *postgres
  info: --version -V --help
  operands: connection data
  flags: {<<: *postgres_flags, -c --command: sql, -f --file: read, -o --output -L --log-file: write, -v --set --variable -F -P -R -T --pset: data}
  examples:
    psql -h db.test -c 'select 1': caution net:db.test:5432
    psql -h 127.0.0.1 -p 6543 a: caution net:127.0.0.1:6543 !net:127.0.0.1
    psql postgres://db.test:6543/a: caution net:db.test:6543
    psql -c 'drop table a': dangerous
pg_dump pg_dumpall:
  level: caution
  reason: copies a database
  server: *postgres
  info: --version -V --help
  operands: connection
  flags: {<<: *postgres_flags, -f --file: write, -F -t -T -n -N -j -Z -E --format --table --schema --exclude-table --jobs: data}
  examples: {pg_dump -f /srv/a b: caution write:/srv/a, pg_dump -h localhost b: "caution net:localhost:5432"}
pg_restore:
  <<: *client
  operands: read
  flags: {<<: *postgres_flags, -c --clean: *destroys, -F -j -t -n: data, -f --file: write}
  cases: {with: -d --dbname, <<: *client, server: *postgres}
  examples: {pg_restore -c a: dangerous, pg_restore -h localhost -p 6543 -d b a: "caution net:localhost:6543"}
createdb createuser pg_isready vacuumdb pgbench:
  {reason: talks to a database server, server: *postgres, flags: *postgres_flags, examples: {pg_isready -h localhost: "caution net:localhost:5432"}}
reindexdb clusterdb pg_amcheck pg_basebackup pg_receivewal pg_recvlogical:
  <<: *migrator
  reason: works on a database server
  server: *postgres
  flags: {<<: *postgres_flags, -D --pgdata --directory: write}
  examples: {pg_basebackup -h localhost -D a: "unknown net:localhost:5432 write:a"}
dropdb dropuser: {<<: *destroys, server: *postgres, flags: *postgres_flags, examples: {dropdb a: dangerous}}
initdb pg_ctl postgres mysqld mongod redis-server:
  {runs_code: true, operands: argument, reason: sets up or runs a database server, flags: {-D --pgdata --datadir --dbpath: write},
   examples: {initdb -D /srv/d: caution write:/srv/d}}

mysql|mariadb mycli:
  <<: *sql_client
  server: *mysql
  info: --version -V --help
  operands: connection
  flags: {<<: *mysql_flags, -e --execute --init-command: sql}
  cases: {<<: [*mysql_by_tcp, *client]}
  examples: {mysql -h 127.0.0.1 -e 'show tables': "caution net:127.0.0.1:3306", mysql -e 'DROP DATABASE a': dangerous}
mysqldump|mariadb-dump:
  reason: copies a database
  server: *mysql
  flags: {<<: *mysql_flags, -r --result-file: write}
  cases: {<<: *mysql_by_tcp, reason: copies a database}
  examples: {mysqldump -P3307 a: "caution net:localhost:3307"}
mysqlpump mysqlimport mariadb-import mysqlcheck mariadb-check mysqlshow mariadb-show mysqlslap mariadb-slap:
  {<<: *migrator, reason: works on a database server, server: *mysql, flags: *mysql_flags, examples: {mysqlshow -h 127.0.0.1: "unknown net:127.0.0.1:3306"}}
mysqladmin mariadb-admin:
  <<: *client
  server: *mysql
  stem: 1
  flags: *mysql_flags
  cases: [{any: drop shutdown password, <<: *destroys}, {<<: [*mysql_by_tcp, *client]}]
  examples: {mysqladmin drop a: dangerous}

redis-cli valkey-cli keydb-cli:
  <<: *client
  server: &redis {host: 127.0.0.1, port: 6379}
  info: --version -v --help
  stem: 1
  flags: {<<: *redis_flags, --rdb: write, --eval: read}
  cases:
    - {first: "[Ff][Ll][Uu][Ss][Hh]* [Ss][Hh][Uu][Tt][Dd][Oo][Ww][Nn]", <<: *destroys}
    - {input: "*[Ff][Ll][Uu][Ss][Hh][Aa][Ll][Ll]* *[Ff][Ll][Uu][Ss][Hh][Dd][Bb]*", <<: *destroys}
  examples:
    redis-cli -p 1 get a: caution stem:redis-cli,get net:127.0.0.1:1
    redis-cli FLUSHALL: dangerous
    echo flushdb | redis-cli: dangerous
redis-benchmark valkey-benchmark:
  {<<: *migrator, reason: sends heavy traffic to a database server, server: *redis, flags: *redis_flags, examples: {redis-benchmark: "unknown net:127.0.0.1:6379"}}

mongosh|mongo:
  <<: *client
  server: *mongo
  operands: connection data
  switches: --nodb
  flags: {<<: *mongo_flags, --eval: {<<: *destroys, value: code, only: *mongo_wipes}, -f --file: read}
  cases: [{with: --nodb, <<: *client, server: {}}, {input: *mongo_wipes, <<: [*destroys, *client]}]
  examples:
    mongosh --eval 'db.a.find()': caution net:127.0.0.1:27017
    mongosh --eval 'db.a.drop()': dangerous
    echo 'db.a.deleteMany({})' | mongosh: dangerous
mongodump mongoexport mongorestore mongoimport mongostat mongotop mongofiles:
  <<: *client
  server: *mongo
  operands: argument
  flags: {<<: *mongo_flags, -d --db -c --collection: data, -o --out: write, --file: read, --drop: *destroys}
  cases: {first: "*://*", <<: *client, operands: connection argument}
  examples: {mongodump -o a: caution write:a, mongodump --port 1: "caution net:127.0.0.1:1", mongorestore --drop a: dangerous}

clickhouse-client: &clickhouse
  <<: *sql_client
  server: {host: localhost, port: 9000, variables: {server: CLICKHOUSE_HOST}}
  operands: connection
  switches: -s --secure
  flags: {-h --host: server, --port: port, -q --query: sql, --queries-file: read, -u --user -d --database --password -f --format: data}
  cases: {with: -s --secure, <<: *client, server: {host: localhost, port: 9440, variables: {server: CLICKHOUSE_HOST}}}
  examples: {clickhouse-client -q 'select 1': "caution net:localhost:9000", clickhouse client -q 'truncate table a': dangerous}
clickhouse: {level: unknown, runs_code: true, subcommands: {client: *clickhouse}, examples: {clickhouse client --port 1: "caution net:localhost:1"}}
cqlsh:
  <<: *sql_client
  server: {host: 127.0.0.1, port: 9042, variables: {server: CQLSH_HOST, port: CQLSH_PORT}}
  operands: server port
  flags: {-e --execute: sql, -f --file: read, -u --username -p --password -k --keyspace --request-timeout --connect-timeout: data}
  examples: {cqlsh localhost 1: "caution net:localhost:1", cqlsh -e 'drop keyspace a': "dangerous net:127.0.0.1:9042"}
sqlcmd:
  <<: *sql_client
  server: {host: localhost, port: 1433, variables: {server: SQLCMDSERVER}}
  flags: {-S --server: server, -Q -q --query: sql, -i: read, -o: write, -U -P -d -h -s -t -l -v -w: data}
  examples: {"sqlcmd -S tcp:localhost,1": "caution net:localhost:1", sqlcmd -Q 'delete a': "dangerous net:localhost:1433"}
cockroach:
  level: unknown
  runs_code: true
  subcommands:
    sql:
      <<: *sql_client
      server: {host: localhost, port: 26257, variables: {server: COCKROACH_HOST, port: COCKROACH_PORT, connection: COCKROACH_URL}}
      flags: {--host: server, -p --port: port, --url: connection, -e --execute: sql, -f --file: read, -u --user -d --database: data}
  examples: {cockroach sql -e 'drop table a': "dangerous net:localhost:26257"}

prisma drizzle-kit knex sequelize typeorm:
  <<: *migrates
  stem: 2
  stdin: sql
  switches: --all
  flags: {--force-reset --accept-data-loss: *empties, --name: data}
  cases:
    - {any: "reset drop *:drop db:migrate:undo:all", <<: *empties}
    - {any: "migrate:rollback", with: --all, <<: *empties}
    - {first: query, runs_code: true, operands: data sql}
  examples:
    prisma generate: caution
    prisma migrate reset: dangerous
    prisma migrate dev --name reset: caution
    knex migrate:rollback --all: dangerous
    echo 'drop table a' | npx prisma db execute --stdin: dangerous
sequelize-cli typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm ace console doctrine drush:
  <<: *migrator
  cases:
    any: >-
      db:drop db:wipe db:truncate db:migrate:undo:all *schema:drop schema:fresh migration:fresh migration:refresh migration:reset
      doctrine:database:drop doctrine:fixtures:load d:d:d sql-drop sql:drop
    <<: *empties
  examples: {npx sequelize-cli db:drop: dangerous, php bin/console doctrine:database:drop: dangerous, node ace migration:run: caution}
diesel sqlx dbmate migrate flyway liquibase atlas wp:
  <<: *migrator
  cases: {any: drop reset clean dropAll drop-all, <<: *empties}
  examples: {diesel database reset: dangerous, cargo sqlx database drop: dangerous, flyway clean: dangerous, flyway migrate: unknown}
