-- Set the K of $audits, and extend them to the listed cues, or to those in $cues.
update audits set k = $k where k <> $k and audit_id in $audits::integer[];

insert into audit_cues (audit_id, cue_id, judged)
select audit_id, cue_id, false
from audit_scopes
join class_cues using (class)
join cues using (cue_id)
anti join audit_cues using (audit_id, cue_id)
where audit_id in $audits::integer[]
    and class_cues.state = 'active'
    and (len($cues) = 0 or cues.cue in $cues);
