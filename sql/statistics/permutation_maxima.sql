-- The rows of a table of audit_tallies, each with its distinct `images` and with `maxima`: the
-- largest yes difference of any cue in each of up to 399 permutations of the answers.
--
-- The images' yes-counts are shuffled by hash, and each rotation of that list is one permutation. A
-- short list has few rotations, so it is shuffled several times.
create or replace macro permutation_maxima(tallied_audits) as table
with listed as (
    select
        *,
        list_distinct(flatten([cue.top.members || cue.bottom.members for cue in cues])) as images
    from query_table(tallied_audits)
),

counted as (
    select
        *,
        greatest(len(images), 1) as n,
        rotations_at_once(k * prompts, n) as block,
        399 // block * block as permutations,
        n // block * block as rotations
    from listed
),

shuffled as (
    select
        *,
        [
            [
                drawn[2]
                for drawn in list_sort([
                    (md5_number(shuffle || ':' || image.position), image.yes) for image in images
                ])
            ]
            for shuffle in range(case when finished then (permutations - 1) // rotations + 1 else 0 end)
        ] as shuffles,
        [
            {
                top: [member.position for member in cue.top.members],
                bottom: [member.position for member in cue.bottom.members]
            }
            for cue in cues
        ] as positions
    from counted
)

select audit_id, class, prompts, pool_size, k, finished, images, cues, maxima
from rotation_maxima('shuffled');
