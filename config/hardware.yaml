# The lab's own robots, for `hardware:=true`. Metres, seconds and radians.
# Put what you change in a hardware.yaml in a folder of yours, and name that folder with `config:=` or $SAYSO_CONFIG.

yam:
  channels: {left: can0, right: can1, arm: can0}   # a pair's two arms, and a carrier's one
  gripper: linear_4310      # an i2rt gripper type; plans assume this one's shape
  simulate: false           # i2rt's own simulation mode: no CAN, and joints teleport
  speed_scale: 0.3          # share of the speeds in yam.yaml; raise it once the rig has proved itself
  frozen_after: 0.25        # no new feedback from the motors for this long is a fault
  rest: [0, 0, 0, 0, 0, 0]  # joint angles at which a limp arm rests on itself
  rest_tolerance: 0.35      # an arm with every joint this near counts as resting
  fold_speed: 1.5           # rad/s between rest and home, before speed_scale

velocity:                   # any robot that is driven by velocity commands
  command_timeout: 0.25     # a stop is sent when the control loop has been silent for this long
  state_timeout: 0.5        # no odometry for this long is a fault
  still_speed: 0.03         # m/s and rad/s: under this it has stopped

go2:
  supplied: []              # primitives that your own action servers provide: climb, push, posture, touch
  walk:
    forward_speed: 0.4
    backward_speed: 0.25
    sideways_speed: 0.2
    turn_rate: 0.7
    ramp_time: 0.5
    corner_cut: 0.02
    leash: 0.1              # the path's clock waits while the robot is further off than this
  gain: 2.0                 # 1/s, from the error in place and heading to a velocity
  tolerance: 0.03
  heading_tolerance: 0.06
  start_patience: 12.0      # the firmware can ignore Move for ten seconds after standing up
  blocked_patience: 3.0     # once it has moved, this long without headway is a failure
  max_stray: 0.5            # from the path

base:                       # a carrier; its dimensions and speeds are in carrier.yaml
  fitted: []                # what it has beside its wheels: arm, lift, head
  stamped: false            # TwistStamped on cmd_vel, in place of Twist
  scanner: [0.0, 0.0, 0.0]  # x, y and yaw on the base of the lidar that publishes scan, if there is one
  nav2: true                # hand each drive to navigate_to_pose whenever that is being served
  nav2_handover: 0.5        # Nav2 must end this near the goal; Sayso drives the rest
