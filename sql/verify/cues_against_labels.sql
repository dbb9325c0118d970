-- One row per ranking in the named table and cue of it that is itself a labelled class: how well
-- the detector ranks the pool for it. Images whose label for the cue is unknown are left out.
create or replace macro cues_against_labels(chosen, wanted_k) as table
with checkable as (
    select
        ranked.ranking_id, ranked.dataset, ranked.detector_id, classes.class,
        cues.cue_id, cues.cue, cues.salt
    from query_table(chosen) as ranked
    join class_cues on class_cues.class = ranked.class and class_cues.state = 'active'
    join cues using (cue_id)
    join classes on classes.dataset = ranked.dataset and classes.class = replace(cues.cue, '-', ' ')
),

placed as (
    select
        checkable.ranking_id, checkable.cue, detections.score, truth.present,
        count(*) over whole as scored,
        group_size(wanted_k, scored) as size,
        row_number() over (
            whole order by sort_key(detections.score, pool.salt, checkable.salt)
        ) as place
    from checkable
    join pool_images(chosen) as pool on pool.ranking_id = checkable.ranking_id
    join detections using (detector_id, cue_id, image_id)
    left join known_labels('checkable') as truth
        on truth.dataset = checkable.dataset
        and truth.class = checkable.class
        and truth.image_id = pool.image_id
    window whole as (partition by checkable.ranking_id, checkable.cue)
),

-- The AUC is the Mann-Whitney statistic, in which tied scores share their mean rank.
known as (
    select
        *,
        rank() over (partition by ranking_id, cue order by score)
            + (count(*) over (partition by ranking_id, cue, score) - 1) / 2 as mean_rank
    from placed
    where present is not null and size > 0
),

measured as (
    select
        ranking_id, cue, scored, size,
        count(*) filter (present) as with_cue,
        count(*) filter (not present) as without_cue,
        (sum(mean_rank) filter (present) - with_cue * (with_cue + 1) / 2)
            / nullif(with_cue * without_cue, 0) as auc,
        avg(present::integer) filter (place > scored - size) as precision_top,
        avg((not present)::integer) filter (place <= size) as precision_bottom
    from known
    group by ranking_id, cue, scored, size
)

select
    rankings.dataset, rankings.class, rankings.task, detectors.name as detector, measured.cue,
    measured.size as k, measured.with_cue, measured.without_cue, measured.auc,
    measured.precision_top, measured.precision_bottom, rankings.negatives
from measured
join pool_sizes(chosen) as sizes using (ranking_id)
join rankings using (ranking_id)
join detectors using (detector_id)
where measured.scored = sizes.pool_size;
