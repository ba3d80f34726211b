{{ config(materialized='table', contract={'enforced': true}) }}
select {{ var('contracted_id', 'id') }} as id, cast(amount as decimal(9,2)) as amount
from {{ ref('staged') }}
