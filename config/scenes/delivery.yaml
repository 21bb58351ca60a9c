# The door can't be pushed open, but someone answers the bell. Try: "Deliver the package."
robots:
  dog: {kind: quadruped, at: [-0.6, 0.6]}
rooms:
  hall: {at: [3.05, 0], size: [2, 3.2], aliases: [delivery point, house, inside]}
objects:
  left_front: {kind: wall, size: [0.1, 1.1, 1.1], at: [2, 1.05], fixed: true}
  right_front: {kind: wall, size: [0.1, 1.1, 0.5], at: [2, -1.05], fixed: true}
  left_wall: {kind: wall, size: [2.1, 0.1, 0.5], at: [3, 1.65], fixed: true}
  right_wall: {kind: wall, size: [2.1, 0.1, 0.5], at: [3, -1.65], fixed: true}
  back_wall: {kind: wall, size: [0.1, 3.4, 1.1], at: [4.1, 0], fixed: true}
  door: {kind: door, color: green, size: [0.04, 1, 1.1], at: [2, 0], fixed: true, mechanism: {delay: 4}}
  doorbell: {kind: button, at: [1.945, 0.85, 0.62], fixed: true, controls: door, aliases: [bell]}
  package: {kind: package, color: brown, size: [0.4, 0.4, 0.25], mass: 3, at: [0.4, -0.7], aliases: [parcel]}
