# A carrier in a flat of three rooms. The rooms, their walls and their furniture are laid out automatically.
robots:
  carrier: {kind: carrier, at: user}

rooms:
  living_room: {aliases: [lounge, sitting room]}
  kitchen: {}
  bedroom: {}

objects:
  user: {kind: person, at: living_room, fixed: true}
  table: {kind: table, at: living_room, fixed: true}
  shelf: {kind: shelf, at: living_room, fixed: true}
  counter: {kind: counter, at: kitchen, fixed: true}
  cabinet: {kind: cabinet, at: kitchen, fixed: true}
  desk: {kind: desk, at: bedroom, fixed: true}

  white_mug: {kind: mug, color: white, at: shelf}
  plastic_bottle: {kind: plastic bottle, at: shelf}
  book: {kind: book, at: table}
  apple: {kind: apple, at: counter}
  banana: {kind: banana, at: counter}
  red_can: {kind: can, color: red, at: cabinet, aliases: [soda]}
  blue_mug: {kind: mug, color: blue, at: desk}
  rubber_duck: {kind: rubber duck, at: desk}
