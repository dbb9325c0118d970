-- One row per dataset and class of $swept_pairs and $audits, with its question. An audit's comes first,
-- as it has been asked about unedited pictures.
with asked as (
    select dataset, class, class as labelled_as, questions[1] as question, prompt_set <> 'default' as place
    from query_table($audits)

    union

    select dataset, class, labelled_as, question, 2 from query_table($swept_pairs)
)

select dataset, class, labelled_as, question, phrase
from asked
left join questions using (question, class)
qualify 1 = row_number() over (partition by dataset, class order by place, question)
order by dataset, class;
