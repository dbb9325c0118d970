-- Keep what was learnt by reading the files in `new_files`, all of them in $folder.
insert into images (image_id, content_hash, salt, width, height, orientation, perceptual_hash)
select
    (select coalesce(max(image_id), 0) from images) + row_number() over (order by image),
    content_hash, salt_of(content_hash), width, height, orientation, perceptual_hash
from (select distinct on (content_hash) * from new_files where width is not null order by image)
anti join images using (content_hash);

delete from files where folder = $folder and image in (select image from new_files);

insert into files (folder, image, bytes, modified_ns, image_id)
select $folder, new.image, new.bytes, new.modified_ns, images.image_id
from new_files as new
join images using (content_hash);
