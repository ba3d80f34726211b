{{ config(materialized='table', row_format="delimited fields terminated by ','", stored_as='textfile') }}
select id, amount from {{ ref('staged') }}
