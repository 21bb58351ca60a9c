# Poses from the lab's own tracker or /tf. Metres and radians.

world_frame: world      # the frame that the scene is written in; with Nav2, usually map
frames: {}              # /tf frames that aren't called what the scene calls them, such as {dog: base_link}
door_shift: 0.3         # a door is open when it is this far from where the scene has it,
door_turn: 0.8          # or turned by this much
