-- The padded variance of the mean difference between the two entries of a column of lists.
create or replace macro paired_variance(pair) as
    padded_variance(sum(pair[1] - pair[2]), sum((pair[1] - pair[2]) ** 2), count(*), -1);
