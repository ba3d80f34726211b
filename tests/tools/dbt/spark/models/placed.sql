{{ config(materialized='table', file_format='iceberg', location_root=var('root')) }}
select id, amount from {{ ref('staged') }}
