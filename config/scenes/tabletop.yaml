# Two YAM arms with cubes, fruit, a plate and a bowl. Try: "Put all the cubes on the plate."
robots:
  arms: {kind: yam_pair, at: [0, 0]}
objects:
  plate: {kind: plate, size: [0.22, 0.22, 0.012], at: [0.27, 0.0]}
  bowl: {kind: bowl, color: cyan, size: [0.21, 0.21, 0.04], at: [0.37, -0.235]}
  red_cube: {kind: cube, color: red, at: [0.3, 0.2], yaw: 20}
  green_cube: {kind: cube, color: green, at: [0.2, 0.29], yaw: -35}
  blue_cube: {kind: cube, color: blue, at: [0.21, -0.21], yaw: 10}
  yellow_cube: {kind: cube, color: yellow, at: [0.25, -0.35], yaw: 50}
  apple: {kind: apple, at: [0.41, 0.17]}
  orange: {kind: orange, at: [0.38, 0.33]}
  banana: {kind: banana, at: [0.14, 0.13], yaw: 75}
