{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', file_format='iceberg') }}
select id, amount from {{ ref('recent') }}
