# How the quadruped's driver moves it. Metres, radians, seconds and newtons.
# What plans may rely on is in quadruped_body.yaml.

period: 0.01

balance:
  position_gain: [60, 60, 250]      # 1/s², along the world's x, y and z
  velocity_gain: [14, 14, 24]       # 1/s
  attitude_gain: [500, 400, 200]    # 1/s², about the trunk's roll, pitch and yaw axes
  spin_gain: [30, 30, 22]           # 1/s
  force_weight: [1, 1, 2]           # what a newton of error costs when the feet can't give all that is asked
  moment_weight: 15                 # and a newton metre
  effort_weight: 0.03
  friction: 0.55                    # of the feet, as far as it is used
  min_load: 3                       # on a standing foot
  max_load: 220
  stance: {stiffness: 0, damping: 1.0}     # the motors' own loops: N·m/rad and N·m·s/rad
  swing: {stiffness: 70, damping: 2.0}
  hold: {stiffness: 300, damping: 5.0}
  limp: {stiffness: 0, damping: 3.0}

guard:
  fall_roll: 0.8
  fall_pitch: 1.0
  fall_height: 0.11       # of the trunk above its lowest foot's sole
  collapse_time: 1.5      # for a fallen robot to come to rest
  shove_speed: 0.12       # while standing, it starts to step when knocked to this speed
  calm_speed: 0.12        # and stops stepping below this
  max_stray: 0.45         # from a path, before giving up
  blocked_time: 1.5       # without progress
  floor_acceleration: 1.0 # the most that a lift is believed to give
  still_floor_speed: 0.04 # anything slower is taken for the feet settling

trot:
  step_time: 0.2
  lift: 0.05
  capture_time: 0.13      # a foot lands this much further out for each m/s of unwanted speed
  max_stride: 0.22        # from under the hip
  homing_gain: 3.0        # 1/s: speed towards where it should be, for each metre off
  max_homing_speed: 0.35
  settle_time: 0.3
  square_within: 0.025    # of its place under the hip, each foot must be before a climb or before rearing
  crouch_time: 0.15

walk:
  forward_speed: 0.9
  backward_speed: 0.6
  sideways_speed: 0.4
  turn_rate: 1.6
  ramp_time: 0.5
  corner_cut: 0.02
  leash: 0.06             # the path's clock waits while the robot is further behind than this

climb:
  shift_time: 0.16        # to move the weight, plus the distance at shift_speed
  shift_speed: 0.4
  swing_time: 0.26        # for a step on the level, plus the rise at swing_speed
  swing_speed: 1.2
  margin: 0.035           # of the centre of mass inside the three standing feet
  clearance: 0.035        # of a swinging foot over the higher surface
  max_leg: 0.38           # from hip to foot
  # Footholds on the way up, past the rim. Each is [leg, distance]; the last four steps lead to the upper stance.
  footholds:
    - [RL, -0.42]
    - [FL, -0.09]
    - [RR, -0.33]
    - [FR, 0.06]
    - [RL, -0.18]
    - [FL, 0.22]
    - [RR, -0.08]
    - [FR, 0.36]

push:
  speed: 0.35
  creep_speed: 0.06       # at first touch and at the end
  braking: 0.3            # m/s²
  chin_height: 0.15       # or chin_fraction of a lower thing's height
  chin_fraction: 0.85
  tip_fraction: 0.6       # and at most this part of its depth
  pitch_per_metre: 1.8    # nose down, for each metre that the chin is lowered
  lookahead: 1.0          # over which it steers out an error, when the target is further than that
  drift_tolerance: 0.01   # to avoid ending this far off the line,
  skew_tolerance: 0.012   # or this far from square,
  easy_curvature: 0.3     # it would steer a metre at this curvature (1/m)
  s_bend_share: 0.8       # of the tightest S that it could steer, the part that it counts on
  steering_lag: 0.1       # it halves its speed while the chin is this far from where it should push
  max_offset: 0.55        # of the chin from the middle of the face, as a part of its half width
  sidestep_speed: 0.25
  sidestep_time: 0.3
  sidestep_acceleration: 0.6
  last_stretch: 0.05      # is pushed without steering
  lead: 0.005             # how far into the thing it aims
  max_force: 75
  force_time: 0.15        # smoothing of the estimated load
  release_time: 0.3
  press_time: 0.6         # against something fixed

rear:
  hind_feet: -0.04        # ahead of the stance; so far forward that the paw reaches past where the nose was
  gather_weight: [[0.01, -0.04], [0.01, 0.10]]   # ahead and to the left, while the left and then the right one steps
  # On its hind shins: the trunk's pitch (nose up), and how far the thighs lean forwards.
  kneeling: {pitch: 0.3, lean: 0.45}
  seated: {pitch: 0.34, lean: -0.28}
  upright: {pitch: 1.05, lean: 0.03}
  reaching: {pitch: 1.1, lean: 0.25}
  tucked: [0, 1.7, -2.5]  # a foreleg's joints
  kneel_time: 0.5
  sit_time: 0.7
  rise_time: 1.0
  reach_time: 0.6
  press_time: 0.3
  dwell_time: 0.2
  approach: 0.05          # the paw comes in square from this far
  press_depth: 0.012
  paw: {stiffness: 60, damping: 1.0}
