# The arms and the quadruped in one world. The quadruped fits between the arms, and pushes the tray out from there.
# Try: "Put the cubes in the tray and push the tray to the dock." or "Stack the cubes and turn off the light."
robots:
  arms: {kind: yam_pair, at: [0, 0]}
  dog: {kind: quadruped, at: [-1.6, -1.6]}
objects:
  tray: {kind: tray, shape: bin, color: brown, size: [0.24, 0.24, 0.08], mass: 1.5, at: [0.29, 0]}
  red_cube: {kind: cube, color: red, at: [0.3, 0.31], yaw: 20}
  green_cube: {kind: cube, color: green, at: [0.41, 0.33], yaw: -15}
  blue_cube: {kind: cube, color: blue, at: [0.33, -0.32], yaw: 10}
  dock: {kind: zone, shape: zone, color: green, size: [0.7, 0.7, 0.002], at: [1.9, 0.8], fixed: true, aliases: [delivery point]}
  stair: {kind: stair, color: gray, size: [0.8, 1.0, 0.2], at: [1.8, -2.2], fixed: true}
  wall: {kind: wall, size: [0.1, 1.6, 1.4], at: [2.26, -2.2], fixed: true}
  switch: {kind: button, at: [2.205, -2.2, 0.82], fixed: true, controls: lamp, aliases: [light switch]}
  lamp: {kind: light, at: [2.13, -1.7, 1.25], fixed: true, state: "on"}
