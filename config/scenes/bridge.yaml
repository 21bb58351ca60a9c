# Only the low platform can be climbed from the ground, and the box fits the gap. Try: "Get to the high platform."
robots:
  dog: {kind: quadruped, at: [-1, -1.4]}
objects:
  low_platform: {kind: platform, size: [1.0, 1.0, 0.2], at: [0.5, 0], fixed: true}
  high_platform: {kind: platform, size: [1.0, 1.0, 0.56], at: [2.33, 0], fixed: true}
  box: {kind: box, color: orange, size: [0.8, 0.8, 0.38], mass: 6, at: [0.8, -1.6]}
