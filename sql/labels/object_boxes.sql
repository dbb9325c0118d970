-- The box of each instance in a label's regions, in fractions of the upright picture.
create or replace macro object_boxes(regions) as
    list_transform(
        [from_json(regions, '{"frame": ["double"], "orientation": "integer", "instances": [{"box": ["double"]}]}')],
        lambda label: [
            upright_box(
                instance.box[1] / label.frame[1],
                instance.box[2] / label.frame[2],
                (instance.box[1] + instance.box[3]) / label.frame[1],
                (instance.box[2] + instance.box[4]) / label.frame[2],
                label.orientation
            )
            for instance in label.instances
        ]
    )[1];
