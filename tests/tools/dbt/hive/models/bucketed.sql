{{ config(materialized='table', file_format='orc', clustered_by=['id'], buckets=4) }}
select id, amount from {{ ref('staged') }}
