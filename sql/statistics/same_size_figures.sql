-- The rows of a table of size_strata, each with `same_size`, a list beside `cues`, and with
-- `same_size_maxima`: the largest z of any cue in each of 199 permutations within the strata.
--
-- Give an image +1 in a cue's top group, -1 in its bottom group and else 0. The same-size gap is
-- twice the slope of the yes-rate on that sign within strata, which with one stratum is the gap.
-- `spread` is the sum of the signs' squared deviations from their strata's means: 2K if size and cue
-- are unrelated, and 0 if size alone separates the groups.
create or replace macro same_size_figures(stratified_audits) as table
with slotted as (
    select
        *,
        flatten([stratum.excesses for stratum in strata]) as excesses,
        [
            {
                top: list_select(slots, [member.position for member in cue.top.members]),
                bottom: list_select(slots, [member.position for member in cue.bottom.members])
            }
            for cue in cues
            if strata is not null
        ] as groups
    from query_table(stratified_audits)
),

balanced as (
    select
        *,
        [
            spread_by_stratum(
                list_select(stratum_of_slot, own.top), list_select(stratum_of_slot, own.bottom), strata
            )
            for own in groups
        ] as spreads
    from slotted
),

-- `deviation` is the standard deviation of a cue's difference under the permutations.
scaled as (
    select
        *,
        list_transform(groups, lambda own, number: {
            top: own.top,
            bottom: own.bottom,
            difference: group_difference(excesses, own.top, own.bottom),
            spread: list_sum([part.spread for part in spreads[number]]),
            deviation: sqrt(list_sum([part.spread * part.variance for part in spreads[number]]))
        }) as tests,
        -- Each permutation takes one rotation of every stratum.
        list_transform(strata, lambda stratum, number: {
            salt: salt_of('stratum ' || (number - 1)),
            size: stratum.size,
            rotations: [rotated(stratum.excesses, turn) for turn in range(stratum.size)]
        }) as choices,
        [salt_of('draw ' || draw) for draw in range(199) if strata is not null] as draw_salts
    from balanced
)

select
    audit_id, class, prompts, pool_size, k, finished, images, cues, maxima,
    [
        {
            z: standardised(test.difference, test.deviation),
            gap: case when test.spread >= 1 then
                round(within_one(2 * test.difference / (test.spread * prompts)), 9)
            end,
            -- The second term keeps this above 0 when all answers agree, as padded_variance does.
            standard_error: round(sqrt(
                (2 * test.deviation / (greatest(test.spread, 1) * prompts)) ** 2
                + 2 / (test.spread / 2 + 2) ** 2
            ), 9)
        }
        for test in tests
    ] as same_size,
    -- Each permutation is used as soon as it is made. Storing all 199 takes twice as long.
    [
        list_transform(
            [flatten([
                stratum.rotations[mix_salts(draw_salt, stratum.salt) % stratum.size + 1]
                for stratum in choices
            ])],
            lambda permutation: list_max([
                standardised(group_difference(permutation, test.top, test.bottom), test.deviation)
                for test in tests
            ])
        )[1]
        for draw_salt in draw_salts
    ] as same_size_maxima
from scaled;
