# What plans may rely on about the quadruped. Metres, radians and kilograms.
# Distances are from the stance: the point of the surface under the trunk's centre.

length: 0.70            # centred on the stance; in a trot the hind knees swing 0.06 further back
width: 0.36
height: 0.40
stand_height: 0.30      # of the trunk's centre
turning_radius: 0.39    # swept by the trunk in a turn on the spot; the hind knees reach 0.03 further
feet_length: 0.48       # the patch that the feet stand in; at full speed a stride reaches 0.09 past it
feet_width: 0.36
path_error: 0.04        # how far it strays from a path; it ends within 0.015
align_distance: 0.15    # a climb or a push first shuffles to its own starting stance from this near

max_step: 0.24          # up or down
max_gap: 0.03           # between two surfaces that count as neighbours
climb_foot: 0.40        # the lower stance, before the rim of the upper surface
climb_top: 0.30         # the upper stance, past the rim
climb_width: 0.50       # of both surfaces, centred on the line of the climb

push_standoff: 0.42     # from the face that is pushed, before the push and after it
push_min_height: 0.08
push_min_width: 0.12
push_max_mass: 8.0
push_turn_per_metre: 0.17   # how far it can turn a thing while pushing it
push_error: 0.03

touch_standoff: 0.37    # from the face that is pressed
touch_offset: 0.10      # the target lies this far to the left of the centre line
touch_tolerance: 0.06   # sideways, either way
reach_low: 0.55         # above the surface
reach_high: 0.70
reared_height: 0.80
