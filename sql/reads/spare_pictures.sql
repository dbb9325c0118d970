-- One row per picture that can be spared for training against $cue in the audit $audit, shaped like
-- a trial. The fresh half of the dataset is held back for the check, and with it its copies and
-- near-duplicates, and the donors of every probe.
with audited as (
    from audit_scopes where audit_id = $audit
),

tested as (
    from tested_cues where audit_id = $audit and cue = $cue
),

held_back as (
    select image_id, original_id, perceptual_hash
    from dataset_images
    join images using (image_id)
    semi join audited using (dataset)
    where is_fresh(salt) or image in (select unnest(donors) from edits)
),

labelled as (
    select truth.*, listed.original_id, images.salt, images.perceptual_hash
    from known_labels('audited') as truth
    join dataset_images as listed using (dataset, image_id)
    join images using (image_id)
    anti join exclusions using (dataset, class, image_id)
    anti join suspect_labels using (dataset, class, image)
    anti join held_back using (original_id)
    anti join (
        select dataset, lookalikes.class, image_id, false as present
        from lookalikes
        join labels on labels.class = lookalikes.lookalike and labels.present
    ) using (dataset, class, image_id, present)
),

-- The pictures that show the cue most and least, of each label. More would never be used.
scored as (
    select
        labelled.*, found.* exclude (image_id),
        (select avg(score) from group_members('tested')) as gone_below,
        row_number() over (partition by present order by score, salt) as from_below,
        row_number() over (partition by present order by score desc, salt) as from_above
    from labelled
    join detections as found using (image_id)
    semi join tested using (detector_id, cue_id)
    qualify case when score > gone_below then from_above else from_below end <= $most
),

unlike as (
    from scored
    anti join held_back on bit_count(xor(scored.perceptual_hash, held_back.perceptual_hash)) <= 8
)

select
    (select ranking_id from audited) as ranking_id, unlike.cue_id, $cue as cue,
    'paste' as experiment, from_below as rank, gone_below, unlike.present, false as blacks_out,
    image_id, files.folder, files.image, files.content_hash, files.width, files.height,
    labels.regions, labels.erasure, unlike.score,
    null::double[] as box,
    if(own.x0 is null, null, [own.x0, own.y0, own.x1, own.y1]) as object_box
from unlike
join image_files as files using (dataset, image_id)
left join labels using (dataset, class, image_id)
left join (from detections join own_names using (cue_id)) as own using (class, detector_id, image_id)
order by if(unlike.score > gone_below, from_above, from_below), image_id;
