-- The kinds of statement that dbt-spark sends, in the order of a first and a second run.
show table extended in shop like '*';
create schema if not exists shop;
describe extended shop.orders;
create table shop.orders (id bigint, amount double, day date) using parquet comment 'Seeded';
insert into shop.orders values
    (cast(1.0 as bigint), cast(10.5 as double), cast('2024-01-01' as date)),
    (cast(2.0 as bigint), cast(20.0 as double), cast('2024-01-02' as date));
create or replace view shop.staged (`id` comment 'The number', `amount`, `day`) comment 'Staged' as
select * from shop.orders;
create table shop.daily using parquet options (compression "snappy") partitioned by (day)
clustered by (id) into 4 buckets as select day, id, amount from shop.staged;
show tblproperties shop.daily ('compression');
create or replace table shop.merged using iceberg tblproperties ('team' = 'sales') as
select id, amount from shop.staged;

-- A later run of an incremental model.
set spark.sql.sources.partitionOverwriteMode = DYNAMIC;
create or replace temporary view news__dbt_tmp as select 1 as stale;
create or replace temporary view news__dbt_tmp as
select id, amount + 1 as amount, day from shop.staged where id = 2
union all select 3, 5, date '2024-01-03';
insert overwrite shop.daily select `id`, `amount`, `day` from news__dbt_tmp;
select * from shop.daily order by id;
alter table shop.merged add columns `day` date, `note` string;
alter table shop.merged drop column note;
merge into shop.merged as dest using news__dbt_tmp as source on source.id = dest.id
when matched then update set * when not matched then insert *;
select * from shop.merged order by id;
create or replace table shop.merged using iceberg as select cast(max(id) as int) as top from shop.merged;
select * from shop.merged;

-- Documentation and types.
alter table shop.merged alter column top comment 'The largest';
alter table shop.merged alter column top type bigint;
describe shop.merged;
alter table shop.merged change column `top` comment 'It\'s the largest';
describe shop.merged;
alter table shop.merged alter column nothing type bigint;

-- A contract.
alter table shop.merged add constraint positive check (top > 0);
insert into shop.merged values (null);
alter table shop.merged change column top set not null;
delete from shop.merged where top is null;
alter table shop.merged change column top set not null;
alter table shop.merged change column nothing set not null;
insert into shop.merged values (null);

-- Grants name no kind of principal.
create role readers;
grant select on shop.merged to `ann`;
grant select on shop.merged to `readers`;
show grants on shop.merged;
revoke select on shop.merged from `readers`;
show grants on shop.merged;

-- What is refused.
create table shop.t using delta as select 1 as n;
create table shop.t using parquet options (path "/data") as select 1 as n;
create table shop.t (n int) using csv location '/data';
create table shop.t (n int) using parquet options (mergeSchema "true") location '/data';
create or replace table shop.t (n int) using parquet location '/data';
create or replace table shop.staged as select 1 as n;
create global temporary view v as select 1;
