# What a scene's `kind` brings when the scene doesn't say: full extent (m), shape, mass (kg) and colour.
# A kind of several words, such as "plastic bottle", falls back on its last words.
loose: {size: [0.05, 0.05, 0.05], mass: 0.05}       # any other kind
furniture: {size: [0.9, 0.6, 0.6], mass: 20, color: brown}  # any other kind that is fixed
fixture: {size: [0.3, 0.28, 0.15]}                  # furniture that is fixed on top of something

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
  zone: {size: [1.0, 1.0, 0.01], shape: zone, color: green}
  stair: {size: [0.8, 1.0, 0.2], mass: 50, color: gray}
  landing: {size: [1.5, 1.5, 0.2], mass: 100, color: gray}
  lift: {size: [1.5, 1.5, 0.05], mass: 100, color: gray}
  door: {size: [0.05, 1.0, 2.0], mass: 20, color: brown}
  switch: {size: [0.01, 0.1, 0.1], color: red}
  doorbell: {size: [0.01, 0.1, 0.1], color: red}
  package: {size: [0.3, 0.3, 0.25], mass: 2, color: brown}
  light: {size: [0.15, 0.15, 0.15], shape: sphere, color: yellow}

household:  # only for things that aren't fixed; resource/shapes.yaml says how they look
  bottle: {size: [0.06, 0.06, 0.19], shape: cylinder, mass: 0.25, color: green}
  can: {size: [0.06, 0.06, 0.11], shape: cylinder, mass: 0.25, color: red}
  mug: {size: [0.07, 0.07, 0.08], shape: cylinder, mass: 0.2, color: white}
  wine_glass: {size: [0.06, 0.06, 0.15], shape: cylinder, mass: 0.12, color: cyan}
  vase: {size: [0.072, 0.072, 0.15], shape: cylinder, mass: 0.25, color: blue}
  candle: {size: [0.045, 0.045, 0.12], shape: cylinder, mass: 0.12, color: white}
  light_bulb: {size: [0.06, 0.06, 0.11], shape: cylinder, mass: 0.06, color: yellow}
  pear: {size: [0.065, 0.065, 0.1], shape: cylinder, mass: 0.15, color: green}
  mushroom: {size: [0.07, 0.07, 0.07], shape: cylinder, mass: 0.05, color: red}
  donut: {size: [0.075, 0.075, 0.028], shape: cylinder, mass: 0.06, color: pink}
  cactus: {size: [0.065, 0.065, 0.14], shape: cylinder, mass: 0.2, color: green}
  traffic_cone: {size: [0.07, 0.07, 0.12], mass: 0.08, color: orange}
  dice: {size: [0.055, 0.055, 0.055], mass: 0.06, color: white}
  book: {size: [0.11, 0.075, 0.03], mass: 0.15, color: blue}
  carrot: {size: [0.16, 0.032, 0.032], mass: 0.08, color: orange}
  hammer: {size: [0.18, 0.07, 0.026], mass: 0.25, color: brown}
  screwdriver: {size: [0.17, 0.028, 0.028], mass: 0.08, color: yellow}
  dumbbell: {size: [0.15, 0.055, 0.055], mass: 0.5, color: purple}
  remote_control: {size: [0.15, 0.048, 0.022], mass: 0.1, color: black}
  toy_car: {size: [0.12, 0.06, 0.052], mass: 0.1, color: red}
  rubber_duck: {size: [0.066, 0.066, 0.08], shape: cylinder, mass: 0.05, color: yellow}
  padlock: {size: [0.06, 0.03, 0.095], mass: 0.2, color: yellow}
  teapot: {size: [0.07, 0.07, 0.073], shape: cylinder, mass: 0.25, color: white}
  gift_box: {size: [0.07, 0.07, 0.075], mass: 0.1, color: purple}

for_carriers:  # in a scene with only carriers, these are light, and narrow or with a rim to hold
  plate: {size: [0.17, 0.17, 0.024], shape: dish, mass: 0.15}
  bowl: {size: [0.14, 0.14, 0.05], shape: dish, mass: 0.15}
  tray: {size: [0.2, 0.2, 0.028], shape: dish, mass: 0.18}
  package: {size: [0.12, 0.07, 0.06], mass: 0.3}

furnishings:  # only for things that are fixed
  desk: {size: [1.1, 0.55, 0.7], shape: table, mass: 25, color: brown}
  counter: {size: [1.1, 0.55, 0.75], mass: 60, color: gray}
  shelf: {size: [0.9, 0.35, 0.7], mass: 20, color: brown}
  sideboard: {size: [1.1, 0.45, 0.65], mass: 40, color: brown}
  cabinet: {size: [0.8, 0.45, 0.7], mass: 30, color: gray}
  dresser: {size: [0.9, 0.45, 0.7], mass: 35, color: brown}
  floor: {size: [0.9, 0.5, 0.002], mass: 20, color: gray}
  bench: {size: [1.0, 0.4, 0.45], shape: table, mass: 15, color: brown}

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
  silver: [0.75, 0.76, 0.78]
  gold: [0.9, 0.72, 0.2]
  tan: [0.85, 0.64, 0.42]
  glass: [0.65, 0.8, 0.9]
