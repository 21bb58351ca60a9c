# The switch is up two stairs, and the first is too high to climb. Try: "Turn off the light."
robots:
  dog: {kind: quadruped, at: [-1, -1.4]}
objects:
  first_stair: {kind: stair, color: gray, size: [0.8, 1.0, 0.4], at: [1.81, 0], fixed: true}
  second_stair: {kind: stair, color: gray, size: [0.8, 1.0, 0.6], at: [2.62, 0], fixed: true, aliases: [top stair]}
  wall: {kind: wall, size: [0.1, 3, 2], at: [3.08, 0], fixed: true}
  switch: {kind: button, size: [0.024, 0.1, 0.1], at: [3.018, 0, 1.2], fixed: true, controls: lamp, aliases: [light switch]}
  lamp: {kind: light, at: [2.95, 0.9, 1.7], fixed: true, state: "on"}
  box: {kind: box, color: orange, size: [0.8, 1.0, 0.2], mass: 5, at: [0.2, 0.15]}
