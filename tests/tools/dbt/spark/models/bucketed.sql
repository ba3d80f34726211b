{{ config(materialized='table', file_format='parquet', clustered_by=['id'], buckets=4,
          options={'compression': 'snappy'}) }}
select id, amount from {{ ref('staged') }}
