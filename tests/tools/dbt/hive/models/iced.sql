{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
          table_type='iceberg', partition_by=['day']) }}
select id, amount, day from {{ ref('recent') }}
