-- The rows that permutation_maxima has shuffled, each with `maxima`: for every rotation of every
-- shuffle, the largest over the cues of the sum at its top positions minus that at its bottom ones.
--
-- benchmarks/plain_rotation_maxima.sql is a ten-line version, and a test checks that they agree.
-- This form is faster because it packs `block` neighbouring counts into the bit fields of one
-- integer, so that one addition serves that many rotations.
create or replace macro rotation_maxima(shuffled_audits) as table
with sized as (
    select *, length(bin(2 * k * prompts)) as bits from query_table(shuffled_audits)
),

packed as (
    select
        *,
        -- Added to every field, so that a negative difference cannot borrow from the next one.
        list_sum([(k * prompts) << (bits * field) for field in range(block)])::bigint as bias,
        [
            [
                list_sum([
                    counts[(start + field) % n + 1] << (bits * field) for field in range(block)
                ])::bigint
                for start in range(n + least(n, 399))
            ]
            for counts in shuffles
        ] as packed_shuffles
    from sized
),

summed as (
    select
        *,
        flatten(list_transform(packed_shuffles, lambda counts, shuffle: [
            [
                (
                    bias
                    + list_sum([counts[position + rotation] for position in cue.top])
                    - list_sum([counts[position + rotation] for position in cue.bottom])
                )::bigint
                for cue in positions
            ]
            for rotation in range(
                0, least(rotations, permutations - (shuffle - 1) * rotations), block
            )
        ])) as packed_differences
    from packed
)

select
    *,
    flatten([
        [
            list_max([(total >> (bits * field)) % (1::bigint << bits) for total in of_each_cue])
            - k * prompts
            for field in range(block)
        ]
        for of_each_cue in packed_differences
    ]) as maxima
from summed;
