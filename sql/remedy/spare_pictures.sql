-- One row per picture that can be spared for training against $cue in the audit $audit.
-- Half of the images, chosen by hash, are kept for evaluation. So are their copies and near-duplicates,
-- and the donors of every probe.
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

other_cues as (
    select detector_id, cue_id
    from audited
    join class_cues using (class)
    anti join tested using (cue_id)
    where state = 'active'
),

places as (
    select image_id, percent_rank() over (partition by cue_id order by score) as place
    from detections
    semi join other_cues using (detector_id, cue_id)
    semi join labelled using (image_id)
),

-- A picture's `setting` is its mean place by the class's other cues.
scored as (
    select
        labelled.*, found.* exclude (image_id),
        (select avg(score) from group_members('tested')) as gone_below,
        score <= median(score) over (partition by present) as in_lower_half,
        abs(setting - avg(setting) filter (present) over ()) as from_usual_setting
    from labelled
    join detections as found using (image_id)
    semi join tested using (detector_id, cue_id)
    left join (select image_id, avg(place) as setting from places group by image_id) using (image_id)
),

-- The pictures that show the cue most and least, of each label. But those with neither cue nor class
-- come from the class's usual setting, or the set would teach that the setting means yes.
ranked as (
    select
        *,
        row_number() over (
            partition by present, score > gone_below
            order by
                case
                    when score > gone_below then -score
                    when present then score
                    when in_lower_half then from_usual_setting
                end nulls last,
                score, salt
        ) as rank
    from scored
    qualify rank <= $most
),

unlike_held_back as (
    from ranked
    anti join held_back on same_scene(ranked.perceptual_hash, held_back.perceptual_hash)
)

select
    image_id, files.folder, files.image, files.content_hash, files.width, files.height,
    dataset, detector_id, spare.present, labels.regions,
    spare.score > gone_below as ranks_high, spare.shows as passed,
    if(spare.x0 is null, null, [spare.x0, spare.y0, spare.x1, spare.y1]) as box,
    if(own.x0 is null, null, [own.x0, own.y0, own.x1, own.y1]) as object_box
from shown_cues('unlike_held_back') as spare
join image_files as files using (dataset, image_id)
left join labels using (dataset, class, image_id)
left join (from detections join own_names using (cue_id)) as own using (class, detector_id, image_id)
order by rank, image_id;
