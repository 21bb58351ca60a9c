# Three floors, each with a raised landing. The car waits on the second. Try: "Go to the third floor."
robots:
  dog: {kind: quadruped, at: [-2.4, -0.5, 0.05]}
objects:
  lift:
    kind: lift
    color: blue
    size: [1.4, 1.4, 0.08]
    at: [0.705, 0, 2.56]
    fixed: true
    aliases: [elevator, car]
    mechanism: {stops: [landing_1, landing_2, landing_3]}
  car_wall: {kind: wall, size: [0.04, 1.4, 1.1], at: [1.38, 0, 3.15], fixed: true}
  button_1: {kind: button, at: [1.355, 0.25, 3.22], fixed: true, controls: lift, mechanism: {stop: landing_1}}
  button_2: {kind: button, at: [1.355, 0, 3.22], fixed: true, controls: lift, mechanism: {stop: landing_2}}
  button_3: {kind: button, at: [1.355, -0.25, 3.22], fixed: true, controls: lift, mechanism: {stop: landing_3}}

  first_floor: {kind: floor, size: [3, 2.4, 0.05], at: [-1.5, 0.3, 0.025], fixed: true, aliases: [floor 1, ground floor]}
  landing_1: {kind: landing, color: brown, size: [1.2, 2.4, 0.15], at: [-0.6, 0.3, 0.125], fixed: true}
  wall_1: {kind: wall, size: [0.06, 0.8, 1.1], at: [-0.03, 1.1, 0.75], fixed: true}
  door_1: {kind: door, color: cyan, size: [0.04, 1.4, 1.1], at: [-0.03, 0, 0.75], fixed: true, mechanism: {lift: lift}}
  up_button_1: {kind: button, at: [-0.065, 0.9, 0.82], fixed: true, controls: lift, mechanism: {call: up}}

  second_floor: {kind: floor, size: [3, 2.4, 0.05], at: [-1.5, 0.3, 2.425], fixed: true, aliases: [floor 2]}
  landing_2: {kind: landing, color: brown, size: [1.2, 2.4, 0.15], at: [-0.6, 0.3, 2.525], fixed: true}
  wall_2: {kind: wall, size: [0.06, 0.8, 1.1], at: [-0.03, 1.1, 3.15], fixed: true}
  door_2: {kind: door, color: cyan, size: [0.04, 1.4, 1.1], at: [-0.03, 0, 3.15], fixed: true, mechanism: {lift: lift}}
  up_button_2: {kind: button, at: [-0.065, 0.9, 3.22], fixed: true, controls: lift, mechanism: {call: up}}
  down_button_2: {kind: button, at: [-0.065, 1.15, 3.22], fixed: true, controls: lift, mechanism: {call: down}}

  third_floor: {kind: floor, size: [3, 2.4, 0.05], at: [-1.5, 0.3, 4.825], fixed: true, aliases: [floor 3, top floor]}
  landing_3: {kind: landing, color: brown, size: [1.2, 2.4, 0.15], at: [-0.6, 0.3, 4.925], fixed: true}
  wall_3: {kind: wall, size: [0.06, 0.8, 1.1], at: [-0.03, 1.1, 5.55], fixed: true}
  door_3: {kind: door, color: cyan, size: [0.04, 1.4, 1.1], at: [-0.03, 0, 5.55], fixed: true, mechanism: {lift: lift}}
  down_button_3: {kind: button, at: [-0.065, 1.15, 5.62], fixed: true, controls: lift, mechanism: {call: down}}
