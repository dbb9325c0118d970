-- The pictures $among those of $dataset in which the class is likely to be `present` or absent, with
-- those that show $cue most clearly first. With no $cue, they all lack it.
--
-- A label settles it. Otherwise $detector looks for the class's $word, and the answer is `agreed` once a
-- witness has seen the same in its box. With a $witness, the verdicts of any other do not count.
-- If they are $to_teach, the clearest objects come first, and one that the detector misses is left out.
with asked as (select $dataset as dataset, $labelled_as::varchar as class),

pictures as (
    select
        image_files.*, salt, $detector::integer as detector_id,
        (select cue_id from cues where cue = $cue::varchar) as cue_id
    from image_files
    join images using (image_id)
    anti join (from exclusions semi join asked using (dataset, class)) using (image_id)
    anti join (from labels semi join asked using (dataset, class) where present is null) using (image_id)
    where dataset = $dataset and image_id in (select unnest($among::integer[]))
),

looks as (
    select image_id, cue, score, if(x0 is null, null, [x0, y0, x1, y1]) as box, shows
    from detections
    join cues using (cue_id)
    left join (
        from box_checks semi join (from witnesses where digest = coalesce($witness, digest)) using (witness_id)
    ) using (detector_id, image_id, cue_id)
    where detector_id = $detector::integer and (cue in ($word, $cue) or cue in $other_cues::varchar[])
),

-- A picture's setting is its mean place by the class's other cues.
settings as (
    select image_id, avg(place) as setting
    from (
        select image_id, percent_rank() over (partition by cue order by score) as place
        from looks
        where cue <> $word and cue is distinct from $cue
    )
    group by image_id
),

sorted as (
    select
        pictures.*, settings.setting, truth.regions, own.box as object_box, own.score as object_score,
        other.box as cue_box, other.score as cue_score,
        coalesce(pictures.by_label, other.shows and not pictures.is_rejected) as shows_cue,
        case
            when truth.is_doubted then null
            when not truth.present then false
            when truth.is_large is not null then if(truth.is_large, true, null)
            when own.score >= $found then if(can_be_made_out(shared_area(own.box, own.box)), true, null)
            when truth.present is null and own.score < $missed then false
        end as likely,
        not truth.present or truth.is_large as is_settled,
        own.shows as witness_sees,
        list_max([shared_area(box, box) for box in object_boxes(truth.regions)]) as size,
        -- A label's box can be large although its object is all but hidden. A detector that knows the class
        -- shows that.
        truth.is_large and own.score < $found
            and avg((own.score >= $found)::integer) filter (truth.is_large) over () > 0.25 as is_hidden
    from shown_cues('pictures') as pictures
    left join training_labels('asked') as truth using (image_id)
    left join (from looks where cue = $word) as own using (image_id)
    left join (from looks where cue = $cue) as other using (image_id)
    left join settings using (image_id)
)

select
    dataset, detector_id, image_id, folder, image, content_hash, width, height,
    likely as present, if(is_settled, true, witness_sees = likely) as agreed,
    if(likely, regions, null) as regions, object_box, cue_box, shows_cue,
    coalesce(not by_label, shows_cue is not true and cue_score < $found, $cue is null) as lacks_cue,
    -- Pictures without the class come from its usual setting, or the set would teach that the setting
    -- means yes.
    row_number() over (
        order by
            if(likely and ($to_teach or is_settled is not true), -object_score, -1),
            if(likely and $to_teach, -size, 0),
            if(likely, 0, abs(setting - (select avg(setting) from sorted where likely))),
            salt, image_id
    ) as place
from sorted
where likely is not null and not ($to_teach and is_hidden is true)
order by
    by_label is true desc, by_label is null desc,
    list_max([shared_area(box, box) for box in object_boxes(cue_regions)]) desc,
    cue_score desc, salt, image_id;
