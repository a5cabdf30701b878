# <name> stands for the service's name, <secret> for a reference to its secret, and <port> for the
# host's port. `packages` are the npm, PyPI, Go and Cargo packages that call for the service, and
# `connection` is what an application is told.
- name: postgres
  aliases: [postgresql, pg]
  image: postgres:17.5-alpine
  ports: [5432]
  data: /var/lib/postgresql/data
  secret: PASSWORD
  environment: {POSTGRES_USER: app, POSTGRES_DB: app, POSTGRES_PASSWORD: <secret>}
  # Over TCP, since the server that runs the first-start scripts listens on its socket alone.
  health: pg_isready -h 127.0.0.1 -U "$$POSTGRES_USER" -d "$$POSTGRES_DB"
  connection: {DATABASE_URL: "postgresql://app:<secret>@<name>:5432/app"}
  packages: [pg, postgres, pg-promise, "@prisma/adapter-pg", psycopg, psycopg2, psycopg2-binary,
    asyncpg, pg8000, github.com/lib/pq, github.com/jackc/pgx, gorm.io/driver/postgres, tokio-postgres]
- name: mysql
  image: mysql:8.4.5
  ports: [3306]
  data: /var/lib/mysql
  secret: PASSWORD
  environment:
    {MYSQL_USER: app, MYSQL_DATABASE: app, MYSQL_PASSWORD: <secret>, MYSQL_RANDOM_ROOT_PASSWORD: "yes"}
  health: mysqladmin ping -h 127.0.0.1 --silent
  connection: {DATABASE_URL: "mysql://app:<secret>@<name>:3306/app"}
  packages: [mysql, mysql2, mysqlclient, pymysql, aiomysql, asyncmy, mysql-connector-python,
    github.com/go-sql-driver/mysql, gorm.io/driver/mysql, mysql_async]
- name: mariadb
  image: mariadb:11.4.7
  ports: [3306]
  data: /var/lib/mysql
  secret: PASSWORD
  environment:
    MARIADB_USER: app
    MARIADB_DATABASE: app
    MARIADB_PASSWORD: <secret>
    MARIADB_RANDOM_ROOT_PASSWORD: "yes"
  health: healthcheck.sh --connect --innodb_initialized
  connection: {DATABASE_URL: "mysql://app:<secret>@<name>:3306/app"}
  packages: [mariadb]
- name: redis
  image: redis:7.4.2-alpine
  ports: [6379]
  data: /data
  secret: PASSWORD
  command: [redis-server, --appendonly, "yes", --requirepass, <secret>]
  environment: {REDISCLI_AUTH: <secret>}
  health: redis-cli ping | grep -q PONG
  connection: {REDIS_URL: "redis://:<secret>@<name>:6379/0"}
  packages: [redis, ioredis, bull, bullmq, aioredis, django-redis, rq, arq,
    github.com/redis/go-redis, github.com/go-redis/redis, github.com/gomodule/redigo]
- name: valkey
  image: valkey/valkey:8.1.1-alpine
  ports: [6379]
  data: /data
  secret: PASSWORD
  command: [valkey-server, --appendonly, "yes", --requirepass, <secret>]
  environment: {REDISCLI_AUTH: <secret>}
  health: valkey-cli ping | grep -q PONG
  connection: {VALKEY_URL: "redis://:<secret>@<name>:6379/0"}
  packages: [valkey, iovalkey, valkey-glide, github.com/valkey-io/valkey-go]
- name: mongodb
  aliases: [mongo]
  image: mongo:8.0.9
  ports: [27017]
  data: /data/db
  secret: PASSWORD
  environment: {MONGO_INITDB_ROOT_USERNAME: app, MONGO_INITDB_ROOT_PASSWORD: <secret>}
  health: mongosh --quiet --eval "db.adminCommand('ping')"
  connection: {MONGODB_URI: "mongodb://app:<secret>@<name>:27017/app?authSource=admin"}
  packages: [mongodb, mongoose, pymongo, motor, mongoengine, beanie, go.mongodb.org/mongo-driver]
- name: rabbitmq
  image: rabbitmq:4.1.0-management-alpine
  ports: [5672, 15672]
  data: /var/lib/rabbitmq
  secret: PASSWORD
  hostname: <name>  # its data is filed under the host's name
  environment: {RABBITMQ_DEFAULT_USER: app, RABBITMQ_DEFAULT_PASS: <secret>}
  # Its own tools, run as root during the first start, would leave a cookie that it cannot read.
  health: nc -z 127.0.0.1 5672
  connection: {AMQP_URL: "amqp://app:<secret>@<name>:5672/"}
  packages: [amqplib, amqp-connection-manager, pika, aio-pika, github.com/rabbitmq/amqp091-go, lapin]
- name: kafka
  image: apache/kafka:3.9.1
  ports: [9092]
  data: /var/lib/kafka/data
  environment:
    KAFKA_NODE_ID: "1"
    KAFKA_PROCESS_ROLES: broker,controller
    KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
    KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:<port>,INTERNAL://<name>:19092
    KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
    KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
    KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
    KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
    KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
    KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
    KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    KAFKA_LOG_DIRS: /var/lib/kafka/data
  health: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server localhost:19092
  connection: {KAFKA_BROKERS: "<name>:19092"}
  packages: [kafkajs, node-rdkafka, kafka-python, aiokafka, confluent-kafka, rdkafka,
    github.com/segmentio/kafka-go, github.com/ibm/sarama, github.com/twmb/franz-go]
- name: elasticsearch
  image: elasticsearch:8.17.4
  ports: [9200]
  data: /usr/share/elasticsearch/data
  secret: PASSWORD
  environment:
    discovery.type: single-node
    xpack.security.enabled: "true"
    xpack.security.http.ssl.enabled: "false"
    ES_JAVA_OPTS: -Xms512m -Xmx512m
    ELASTIC_PASSWORD: <secret>
  health: curl -fsS -u "elastic:$$ELASTIC_PASSWORD" http://127.0.0.1:9200/_cluster/health
  connection: {ELASTICSEARCH_URL: "http://elastic:<secret>@<name>:9200"}
  packages: [elasticsearch, elasticsearch-dsl, "@elastic/elasticsearch", github.com/elastic/go-elasticsearch]
- name: meilisearch
  image: getmeili/meilisearch:v1.14.0
  ports: [7700]
  data: /meili_data
  secret: MASTER_KEY
  environment: {MEILI_MASTER_KEY: <secret>, MEILI_NO_ANALYTICS: "true"}
  health: curl -fsS http://127.0.0.1:7700/health
  connection: {MEILI_URL: "http://<name>:7700", MEILI_MASTER_KEY: <secret>}
  packages: [meilisearch, meilisearch-sdk, github.com/meilisearch/meilisearch-go]
- name: clickhouse
  image: clickhouse/clickhouse-server:25.3-alpine
  ports: [8123, 9000]
  data: /var/lib/clickhouse
  secret: PASSWORD
  environment: {CLICKHOUSE_USER: app, CLICKHOUSE_DB: app, CLICKHOUSE_PASSWORD: <secret>}
  health: wget -qO- http://127.0.0.1:8123/ping
  connection: {CLICKHOUSE_URL: "http://app:<secret>@<name>:8123/app"}
  packages: ["@clickhouse/client", clickhouse, clickhouse-connect, clickhouse-driver,
    github.com/clickhouse/clickhouse-go]
- name: memcached
  image: memcached:1.6.38-alpine
  ports: [11211]
  health: nc -z 127.0.0.1 11211
  connection: {MEMCACHED_SERVERS: "<name>:11211"}
  packages: [memcached, memjs, pymemcache, pylibmc, python-memcached, github.com/bradfitz/gomemcache]
- name: nats
  image: nats:2.11.3-alpine
  ports: [4222]
  data: /data
  secret: TOKEN
  command: [nats-server, --jetstream, --store_dir, /data, --http_port, "8222", --auth, <secret>]
  health: wget -qO- http://127.0.0.1:8222/healthz
  connection: {NATS_URL: "nats://<secret>@<name>:4222"}
  packages: [nats, nats-py, async-nats, "@nats-io/transport-node", github.com/nats-io/nats.go]
- name: mailpit
  aliases: [smtp]
  image: axllent/mailpit:v1.24.0
  ports: [1025, 8025]
  data: /data
  environment: {MP_DATABASE: /data/mailpit.db}
  health: /mailpit readyz
  connection: {SMTP_HOST: <name>, SMTP_PORT: "1025"}
  packages: [nodemailer, aiosmtplib, flask-mail, fastapi-mail, lettre]
