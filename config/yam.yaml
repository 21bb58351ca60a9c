# The YAM arms: where they stand, where they may go and how they move. Metres, seconds and radians.
# The checker, the solver, the drivers and the simulator all read this one file.

base_separation: 0.65       # between the two bases, side by side along y
arm_clearance: 0.17         # between the arms seen from above: 10 cm between grasp points, and room for the hands
home: [0.2, 0.0, 0.19]      # where an idle arm parks its grasp point, in its own base frame
free_tilt: false            # whether move_to may set pitch and roll

workspace:                  # the box that each grasp point stays in, in that arm's own base frame
  x: [0.08, 0.6]
  left_y: [-0.4, 0.05]
  right_y: [-0.08, 0.4]
  z: [-0.02, 0.6]

fence:                      # along the two outer edges
  gap: 0.1                  # from the workspace box to the fence
  height: 0.03
  thickness: 0.02

motion:
  travel_speed: 0.35        # of the grasp point, in free space
  approach_speed: 0.09      # while feeling for contact
  guided_speed: 0.05        # under move_to
  guided_step: 0.1          # move_to counts its duration in steps this long
  joint_speed: 2.0          # rad/s, the shoulder and elbow
  wrist_speed: 3.0          # rad/s
  gripper_speed: 2.0        # strokes a second
  ramp_time: 0.35           # from rest to full speed
  brake_time: 0.15          # from full speed to rest, on a stop or a collision
  corner_radius: 0.03
  turn_timeout: 30.0        # the longest that an arm waits for its turn in the shared middle

servo:
  stiffness: [80, 80, 80, 10, 10, 10]     # N m/rad
  damping: [5, 5, 5, 1.5, 1.5, 1.5]       # N m s/rad
  grip_force: 50.0          # N
  sag_gain: 3.0             # 1/s, how fast a steady joint error is trimmed away
  sag_limit: 0.12           # the largest such trim
  tolerance: 0.002          # a move has arrived within this distance
  settle_time: 1.0          # the longest wait for that
  contact_shortfall: 0.005  # lagging this far behind a slow descent is contact
  miss_shortfall: 0.015     # ending this far from the target is a failure
  crash_shortfall: 0.045    # lagging this far behind a fast move is a collision

grasp:
  max_width: 0.09
  min_width: 0.006
  max_mass: 1.5             # kg
  empty_reading: 0.04       # a settled gripper reading under this holds nothing
  finger_gaps: [0.022, 0.012, 0.005]   # between each open finger and the object: the widest that fits is used
  release_gap: 0.005
  hand_margin: 0.002        # between the hand and anything that it must not touch
  carry_height: 0.15
  carry_margin: 0.03        # between a load and whatever it passes over
  approach_height: 0.02     # the slow descent begins this far from contact
  rest_time: 0.5            # for something that fell to come to rest, before the world is looked at again
  overtravel: 0.02          # a placement feels this far below where the surface should be
