-- The classes of $dataset, or of any, that have cues of the user's own and nothing in $chosen_rankings.
select distinct class
from class_cues
semi join (from classes where dataset = coalesce($dataset, dataset)) using (class)
anti join query_table($chosen_rankings) using (class)
where state = 'active' and origin not in $automatic
order by class;
