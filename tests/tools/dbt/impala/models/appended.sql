{{ config(materialized='incremental', incremental_strategy='append', on_schema_change='fail') }}
select id, customer from {{ ref('recent') }}
