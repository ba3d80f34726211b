{{ config(materialized='incremental', incremental_strategy='insert_overwrite', table_type='iceberg',
          partition_by=['day']) }}
select id, amount, day from {{ ref('recent') }}
