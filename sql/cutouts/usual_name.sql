-- The name that the built-in lists use for a thing. These are the aliases of builtin_cues.toml.
create or replace macro usual_name(name) as
    case name
        when 'aeroplane' then 'airplane'
        when 'motorbike' then 'motorcycle'
        when 'sofa' then 'couch'
        when 'tvmonitor' then 'tv'
        when 'tv monitor' then 'tv'
        when 'pottedplant' then 'potted plant'
        when 'diningtable' then 'dining table'
        when 'television' then 'tv'
        when 'hair dryer' then 'hair drier'
        when 'doughnut' then 'donut'
        when 'dogsled' then 'dog sled'
        when 'bathing cap' then 'swimming cap'
        when 'ballplayer' then 'baseball player'
        when 'puck' then 'hockey puck'
        when 'seatbelt' then 'seat belt'
        when 'mobile phone' then 'cell phone'
        when 'computer mouse' then 'mouse'
        when 'remote control' then 'remote'
        when 'fridge' then 'refrigerator'
        when 'necktie' then 'tie'
        else name
    end;
