{{ config(materialized='table', external=true, stored_as='parquet',
          location=var('root') ~ '/placed' ~ var('night', 1)) }}
select id, amount from {{ ref('staged') }}
