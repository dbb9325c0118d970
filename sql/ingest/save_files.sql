-- Save the hashes and sizes of the files in the table $files, which are all in $folder.
insert into images (image_id, content_hash, salt, width, height, orientation, perceptual_hash)
select
    (select coalesce(max(image_id), 0) from images) + row_number() over (order by image),
    content_hash, salt_of(content_hash), width, height, orientation, perceptual_hash
from (select distinct on (content_hash) * from query_table($files) where width is not null order by image)
anti join images using (content_hash);

delete from files where folder = $folder and image in (select image from query_table($files));

insert into files (folder, image, bytes, modified_ns, image_id)
select $folder, new.image, new.bytes, new.modified_ns, images.image_id
from query_table($files) as new
join images using (content_hash);
