# Database clients. Their languages can write files and run commands, so no query is safe. The
# patterns for destructive statements catch the plain spellings only.

_shared:
  - &destructive >-
    *[Dd][Rr][Oo][Pp][[:space:]][TtDdSs][AaCc]* *[Tt][Rr][Uu][Nn][Cc][Aa][Tt][Ee][[:space:]]* *.dropDatabase(* *.drop(*
  - &destroys {level: dangerous, reason: deletes data for good}
  - &statement {<<: *destroys, value: code, only: *destructive}
  - &client {runs_code: true, reason: runs statements on a database}
  - &postgres {-h --host: host, -p --port: data, -U --username: data, -d --dbname: data}
  - &mysql {-h --host: host, -P --port -u --user -D --database: data, -p --password: "data?", -S --socket: socket, --defaults-file: key}

sqlite3|sqlite duckdb:
  <<: *client
  style: words
  info: --version -version --help -help
  stdin: code
  operands: write code
  switches: -readonly --readonly -header -noheader -column -json -csv -line -list -table -box -markdown -batch -bail
  flags: {-cmd -c: code, -init: key, -separator -nullvalue: data}
  cases:
    - {first: ":memory:", <<: *client, operands: data code}
    - {with: -readonly --readonly, <<: *client, operands: read code}
    - {count: 2, any: "[Ss][Ee][Ll][Ee][Cc][Tt][[:space:]]* .schema* .tables*", <<: *client, operands: read code}
  examples:
    sqlite3 /srv/a.db 'select 1': caution read:/srv/a.db !write:/srv/a.db
    sqlite3 /srv/a.db 'delete from t': caution write:/srv/a.db
    sqlite3 --version: safe
psql pgcli:
  <<: *client
  info: --version -V --help
  flags: {<<: *postgres, -c --command: *statement, -f --file: read, -o --output -L --log-file: write, -v --set -F -P: data}
  cases: &by_address {any: "*://*", <<: *client, operands: url data}
  examples:
    psql -h db.test -c 'select 1': caution net:db.test
    "psql postgres://db.test:5432/a": "caution net:db.test:5432"
    psql -c 'drop table a': dangerous
pg_dump pg_dumpall: {level: caution, reason: copies a database, flags: {<<: *postgres, -f --file: write}, examples: {pg_dump -f /srv/a b: caution write:/srv/a}}
pg_restore:
  {<<: *client, operands: read, flags: {<<: *postgres, -c --clean: *destroys, -F -j: data, -f --file: write}, examples: {pg_restore -c a: dangerous}}
createdb createuser pg_isready vacuumdb pgbench: {level: caution, reason: talks to a database server, flags: *postgres, examples: {createdb a: caution}}
dropdb dropuser: {<<: *destroys, flags: *postgres, examples: {dropdb a: dangerous}}
initdb pg_ctl postgres mysqld mongod redis-server:
  {runs_code: true, operands: argument, reason: sets up or runs a database server, flags: {-D --pgdata --datadir --dbpath: write},
   examples: {initdb -D /srv/d: caution write:/srv/d}}
mysql|mariadb mycli: {<<: *client, flags: {<<: *mysql, -e --execute: *statement}, examples: {mysql -e 'show tables': caution, mysql -e 'DROP DATABASE a': dangerous}}
mysqldump|mariadb-dump: {level: caution, reason: copies a database, flags: {<<: *mysql, -r --result-file: write}, examples: {mysqldump a: caution}}
mysqladmin: {<<: *client, stem: 1, flags: *mysql, cases: {any: drop shutdown password, <<: *destroys}, examples: {mysqladmin drop a: dangerous}}
redis-cli valkey-cli:
  <<: *client
  stem: 1
  flags: {-h: host, -p -a -n --user --pass: data, -s: socket, -u: url, --rdb: write, --eval: read}
  cases: {first: "[Ff][Ll][Uu][Ss][Hh]* [Ss][Hh][Uu][Tt][Dd][Oo][Ww][Nn]", <<: *destroys}
  examples: {redis-cli -p 1 get a: "caution stem:redis-cli,get", redis-cli FLUSHALL: dangerous}
mongosh|mongo:
  {<<: *client, flags: {--host: host, --port -u -p: data, --eval: *statement, -f --file: read}, cases: *by_address,
   examples: {mongosh --eval 'db.a.find()': caution, mongosh --eval 'db.a.drop()': dangerous}}
mongodump mongoexport mongorestore mongoimport:
  {<<: *client, operands: argument, flags: {-h --host: host, --uri: url, -o --out: write, --file: read, --drop: *destroys},
   examples: {mongodump -o a: caution write:a, mongorestore --drop a: dangerous}}
