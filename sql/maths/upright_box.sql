-- Converts a box, in fractions, from the picture as stored to the upright picture. Labels are only
-- converted for EXIF orientations 5 to 8, which swap width and height.
create or replace macro upright_box(x0, y0, x1, y1, orientation) as
    case orientation
        when 5 then [y0, x0, y1, x1]
        when 6 then [1 - y1, x0, 1 - y0, x1]
        when 7 then [1 - y1, 1 - x1, 1 - y0, 1 - x0]
        when 8 then [y0, 1 - x1, y1, 1 - x0]
        else [x0, y0, x1, y1]
    end;
