{{ config(materialized='table', external=true, file_format='parquet', location_root=var('root'),
          tbl_properties={'external.table.purge': 'true'}) }}
select id, amount from {{ ref('staged') }}
