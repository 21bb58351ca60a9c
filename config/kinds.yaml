# What a scene's `kind` brings when the scene doesn't say: full extent (m), shape, mass (kg) and colour.
# A kind of several words, such as "plastic bottle", falls back on its last words.
loose: {size: [0.05, 0.05, 0.05], mass: 0.05}       # any other kind
furniture: {size: [0.9, 0.6, 0.6], mass: 20, color: brown}  # any other kind that is fixed

kinds:
  cube: {size: [0.04, 0.04, 0.04], mass: 0.04}
  block: {size: [0.04, 0.04, 0.04], mass: 0.04}
  cylinder: {size: [0.04, 0.04, 0.06], shape: cylinder, mass: 0.05}
  ball: {size: [0.05, 0.05, 0.05], shape: sphere, mass: 0.04}
  apple: {size: [0.065, 0.065, 0.065], shape: sphere, mass: 0.13, color: red}
  orange: {size: [0.065, 0.065, 0.065], shape: sphere, mass: 0.13, color: orange}
  lemon: {size: [0.05, 0.05, 0.05], shape: sphere, mass: 0.07, color: yellow}
  banana: {size: [0.14, 0.03, 0.03], mass: 0.11, color: yellow}
  plate: {size: [0.2, 0.2, 0.012], shape: dish, mass: 0.4, color: white}
  bowl: {size: [0.165, 0.165, 0.04], shape: dish, mass: 0.35, color: white}
  tray: {size: [0.3, 0.3, 0.08], shape: bin, mass: 1.5, color: brown}
  table: {size: [1.0, 0.6, 0.6], shape: table, mass: 20, color: brown}
  person: {size: [0.4, 0.4, 1.7], shape: cylinder, mass: 70, color: blue}
  platform: {size: [0.8, 1.0, 0.2], mass: 50, color: gray}
  wall: {size: [0.1, 3.0, 2.0], mass: 100, color: white}
  button: {size: [0.01, 0.1, 0.1], color: red}
  light: {size: [0.15, 0.15, 0.15], shape: sphere, color: yellow}

colors:  # red, green, blue
  red: [0.85, 0.12, 0.12]
  orange: [0.98, 0.52, 0.08]
  yellow: [0.95, 0.85, 0.12]
  green: [0.15, 0.65, 0.2]
  cyan: [0.1, 0.8, 0.85]
  blue: [0.12, 0.3, 0.88]
  purple: [0.52, 0.2, 0.72]
  pink: [0.98, 0.55, 0.72]
  brown: [0.48, 0.3, 0.15]
  gray: [0.5, 0.5, 0.5]
  grey: [0.5, 0.5, 0.5]
  black: [0.08, 0.08, 0.08]
  white: [0.94, 0.94, 0.94]
