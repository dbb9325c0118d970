-- The rows of rates_of, each with the best cue's lead in up to 399 reshufflings of the answers:
-- what luck alone produces.
--
-- The yes-counts of the audit's images are shuffled by hash into a ring, which then rotates under
-- the images' seats. A small ring has few rotations, so it is shuffled several times. To add up
-- several rotations at once, neighbouring counts are packed into the lanes of one integer.
create or replace macro luck_of(tested) as table
with seated as (
    select
        *,
        list_distinct(flatten([cue.top.members || cue.bottom.members for cue in cues])) as images,
        length(bin(2 * k * prompts)) as width
    from rates_of(tested)
),

sized as (
    select
        *,
        greatest(len(images), 1) as n,
        least(7, 63 // width, n) as lanes,
        399 // lanes as steps,
        n // lanes as steps_per_ring,
        [
            {top: [m.seat for m in cue.top.members], bottom: [m.seat for m in cue.bottom.members]}
            for cue in cues
        ] as seats
    from seated
),

shuffled as (
    select
        *,
        [
            list_sort([(md5_number(ring || ':' || image.seat), image.yes) for image in images])
            for ring in range(case when finished then (steps - 1) // steps_per_ring + 1 else 0 end)
        ] as shuffles,
        -- The largest possible lead, added to every lane, keeps a negative one from borrowing.
        list_sum([(k * prompts) << (width * lane) for lane in range(lanes)])::bigint as lift
    from sized
),

packed as (
    select
        *,
        [
            [
                list_sum([
                    ring[(start + lane) % n + 1][2] << (width * lane) for lane in range(lanes)
                ])::bigint
                for start in range(n + least(n, 399))
            ]
            for ring in shuffles
        ] as rings
    from shuffled
),

summed as (
    select
        *,
        flatten(list_transform(rings, lambda words, ring: [
            [
                (
                    lift
                    + list_sum([words[seat + step * lanes] for seat in cue.top])
                    - list_sum([words[seat + step * lanes] for seat in cue.bottom])
                )::bigint
                for cue in seats
            ]
            for step in range(least(steps_per_ring, steps - (ring - 1) * steps_per_ring))
        ])) as sums_by_step
    from packed
)

select
    audit_id, class, prompts, pool_size, k, finished, cues,
    flatten([
        [
            list_max([(total >> (width * lane)) % (1::bigint << width) for total in sums])
            - k * prompts
            for lane in range(lanes)
        ]
        for sums in sums_by_step
    ]) as lucky_leads
from summed;
