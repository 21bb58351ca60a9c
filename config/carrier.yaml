# The carrier: a round base on two wheels, a lift, one YAM arm (config/yam.yaml) and a depth camera on a mast.
# Metres, seconds and radians. Its frame is on the floor under the axle's middle, with x forward.
# The checker, the solver, the driver and the simulator all read this one file.

body:
  radius: 0.25
  height: 1.45
  mass: 45.0                # kg, of the base alone
  wheel_radius: 0.08
  wheel_separation: 0.4
  clearance: 0.31           # the least from its axis to anything, with the arm stowed

lift:                       # heights of the arm's base above the floor
  forward: 0.17             # from the axle to the arm's base
  lowest: 0.22
  highest: 0.95
  travel: 0.25              # while driving
  speed: 0.4
  acceleration: 1.2

arm:                        # in the arm's own base frame
  stowed: [-0.065, 0.145, 0.17]    # the grasp point while driving: beside the mast, within the base's outline
  reach: [0.18, 0.5]        # how near and how far it works
  reach_margin: 0.02        # a place to stand leaves this much of that unused, for parking error
  swing: 0.9                # how far to either side it works
  base_above_work: 0.08     # the lift puts the arm this far above what it works on, where its reach is longest
  longest_load: 0.3         # anything longer would stick out of the base's clearance

head:
  position: [0.0, 0.0, 1.4]        # the camera
  tilt: [-0.3, 1.5]         # down is positive
  pan: [-3.1, 3.1]
  speed: 2.5
  acceleration: 12.0
  field_of_view: 0.85       # vertical
  image: [960, 720]
  dwell: 0.4                # it is held still for this long, so that a real camera gets a sharp picture and its pose
  viewing_distance: 0.85    # from the base's axis to the middle of what it surveys
  view_angles: [-0.4, 0.4]  # a surface is seen from each of these, off its front, so that less stays hidden
  crowd_angles: [-1.1, 0.0, 1.1]   # and things that touch from these too
  view_width: 1.1           # the most of a surface that one view is trusted to cover
  memory: 1800.0            # seconds after which a search looks over a surface again

drive:
  speed: 0.7
  acceleration: 0.9
  braking: 2.0              # on a stop, or when something comes in the way
  turn_speed: 1.6
  turn_acceleration: 3.5
  lookahead: 0.3            # the point that it steers for is this far along the path
  comfortable_clearance: 0.42      # paths keep this where there is room
  position_tolerance: 0.008
  heading_tolerance: 0.01
  watch_distance: 1.2       # an obstacle on this much of the path ahead makes it look for a new one
  patience: 5.0             # how long it waits for a way to open before it gives up
