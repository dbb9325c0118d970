-- Mark the sweep of $judge for $classes and $cues as finished, and with it any that asked for less.
update sweeps
set finished = true
where judge_id = $judge
    and dataset = $dataset
    and list_has_all($classes::varchar[], classes)
    and cues = $cues::varchar[]
    and images <= $n;
