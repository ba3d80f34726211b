-- A shop's nightly job, as Hive users write one. It takes the variables day, landing and outbox.
SET hive.execution.engine=tez;
SET tez.queue.name=etl;
SET hive.exec.dynamic.partition=true;
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=2000;
SET hive.exec.parallel=true;
SET hive.merge.tezfiles=true;
SET mapreduce.job.name=nightly_sales;
SET keep_from=2024-03-01;
SET hivevar:large=100;

CREATE DATABASE IF NOT EXISTS retail COMMENT 'Sales, by the night';
USE retail;

CREATE TEMPORARY MACRO net(gross DECIMAL(10,2)) round(gross / 1.2, 2);
CREATE TEMPORARY MACRO tidy(word STRING) lower(trim(word));

-- What came in.
DROP TABLE IF EXISTS raw_sales PURGE;
CREATE TABLE raw_sales (
    sale_id BIGINT, sold_at STRING, shop STRING, customer_id INT, gross DECIMAL(10,2),
    tags ARRAY<STRING>)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' COLLECTION ITEMS TERMINATED BY '|'
STORED AS TEXTFILE
TBLPROPERTIES ('skip.header.line.count'='1');
LOAD DATA LOCAL INPATH '${landing}/sales.tsv' OVERWRITE INTO TABLE raw_sales;

CREATE EXTERNAL TABLE IF NOT EXISTS raw_customers (customer_id INT, name STRING, email STRING)
PARTITIONED BY (dt STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
LOCATION '${landing}/customers';
ALTER TABLE raw_customers ADD IF NOT EXISTS PARTITION (dt='${day}');
MSCK REPAIR TABLE raw_customers;

-- The warehouse.
CREATE TABLE IF NOT EXISTS customers (
    customer_id INT NOT NULL, name STRING, email_hash STRING, tier STRING DEFAULT 'new',
    PRIMARY KEY (customer_id) DISABLE NOVALIDATE RELY)
CLUSTERED BY (customer_id) INTO 4 BUCKETS
STORED AS ORC
TBLPROPERTIES ('transactional'='true');

CREATE TABLE IF NOT EXISTS sales (
    sale_id BIGINT, sold_at TIMESTAMP, shop STRING, customer_id INT,
    net DECIMAL(10,2) COMMENT 'Without tax')
PARTITIONED BY (dt STRING)
STORED AS ORC
TBLPROPERTIES ('orc.compress'='SNAPPY');

CREATE TABLE IF NOT EXISTS rejects (sale_id BIGINT, reason STRING)
PARTITIONED BY (dt STRING) STORED AS ORC;
CREATE TABLE IF NOT EXISTS shop_totals (shop STRING, sales BIGINT, net DECIMAL(20,2))
PARTITIONED BY (dt STRING) STORED AS ORC;
CREATE TABLE IF NOT EXISTS tag_counts (tag STRING, sales BIGINT)
PARTITIONED BY (dt STRING) STORED AS ORC;

MERGE INTO customers AS known
USING (SELECT * FROM raw_customers WHERE dt = '${day}') AS seen
ON known.customer_id = seen.customer_id
WHEN MATCHED THEN UPDATE SET name = seen.name
WHEN NOT MATCHED THEN INSERT VALUES (seen.customer_id, seen.name, md5(tidy(seen.email)), DEFAULT);

-- A sale may come twice, and late.
CREATE TEMPORARY TABLE latest STORED AS ORC AS
SELECT sale_id, sold_at, tidy(shop) AS shop, customer_id, gross, tags
FROM (SELECT *, row_number() OVER newest AS place FROM raw_sales
      WINDOW newest AS (PARTITION BY sale_id ORDER BY sold_at DESC)) numbered
WHERE place = 1;

FROM latest
INSERT OVERWRITE TABLE sales PARTITION (dt)
    SELECT sale_id, CAST(sold_at AS TIMESTAMP), shop, customer_id, net(gross), substr(sold_at, 1, 10)
    WHERE gross > 0
    DISTRIBUTE BY substr(sold_at, 1, 10)
INSERT OVERWRITE TABLE rejects PARTITION (dt='${day}')
    SELECT sale_id, if(gross IS NULL, 'no amount', 'not positive')
    WHERE gross IS NULL OR gross <= 0;

INSERT OVERWRITE TABLE shop_totals PARTITION (dt='${day}')
SELECT nvl(shop, 'all'), count(*), sum(net) FROM sales WHERE dt = '${day}' GROUP BY shop WITH ROLLUP;

INSERT OVERWRITE TABLE tag_counts PARTITION (dt='${day}')
SELECT tag, count(*) FROM latest LATERAL VIEW explode(tags) each AS tag GROUP BY tag;

UPDATE customers SET tier = 'gold'
WHERE customer_id IN (SELECT customer_id FROM sales GROUP BY customer_id HAVING sum(net) >= ${large});

-- Upkeep.
ALTER TABLE sales DROP IF EXISTS PARTITION (dt < '${hiveconf:keep_from}');
ALTER TABLE sales PARTITION (dt='${day}') CONCATENATE;
ALTER TABLE customers COMPACT 'major';
ANALYZE TABLE sales PARTITION (dt='${day}') COMPUTE STATISTICS;
ANALYZE TABLE customers COMPUTE STATISTICS FOR COLUMNS;
ALTER TABLE sales SET TBLPROPERTIES ('last.night'='${day}');

-- What goes out.
CREATE OR REPLACE VIEW best_customers AS
SELECT c.name, c.tier, sum(s.net) AS net
FROM sales s JOIN customers c ON s.customer_id = c.customer_id GROUP BY c.name, c.tier;

INSERT OVERWRITE DIRECTORY '${outbox}/totals/${day}'
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
SELECT shop, sales, net FROM shop_totals WHERE dt = '${day}' ORDER BY shop;

TRUNCATE TABLE raw_sales;
DROP TABLE latest;
DROP TEMPORARY MACRO net;
SHOW PARTITIONS sales;
SELECT * FROM best_customers ORDER BY net DESC;
