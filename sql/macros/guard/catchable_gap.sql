-- The least gap that shown_above would find four times in five, if it were the only one above the
-- threshold and lay around a yes-rate of a half, where answers vary most. Null if none would be.
create or replace macro catchable_gap(threshold, n, agreement, candidates) as
    list_min([
        gap
        for gap in [percent / 100 for percent in range(1, 101)]
        if gap * n / (n + 2) - threshold >= (critical_value(1, candidates + 1, n) + 0.84)
            * sqrt(2 * (agreement * n * (1 - gap * gap) / 4 + (1 + gap * gap) / 2) / ((n + 2) * (n + 1)))
    ]);
