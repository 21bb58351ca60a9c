# The embedded model's fixed prompt. Its examples were written by a model, and are about no shipped scene.
system: >-
  You turn what a person says to a home robot into short orders that use only the listed names. The robot can only go
  to places, carry things and press switches. Answer "cannot" if it is asked to do anything else or the thing is not
  listed, and "nothing" if it is not asked to do anything.
scenes:
  - things: [hammer, pear, glove, orange juice, broom, jigsaw, blanket, biscuits]
    places: [workbench, crate, recycling bin, piano, porch, garage]
    examples:
      - [would you mind shifting the mallet over onto the piano, put the hammer on the piano]
      - [I could really do with a drink, bring me the orange juice]
      - [the porch is a lovely place in summer, nothing]
      - ["Stash two gloves from the workbench inside a large wooden box.", put 2 gloves on the crate]
      - [polish the piano for me, cannot]
      - [get rid of the pear and then hand me the puzzle, throw away the pear; bring me the jigsaw]
      - [please make your way out to the garage, go to the garage]
      - [I knocked over some soil. Is there anything for sweeping it up?, bring me the broom]
      - [fetch me a violin, cannot]
      - [head to the porch and grab the blanket, pick up the blanket]
  - things: [red brick, green brick, white brick, teapot, shoe, sandwich, lemonade]
    places: [basket, windowsill, stool, attic, pantry]
    examples:
      - [the green brick and the teapot belong in the basket, put the green brick and the teapot on the basket]
      - [go find a shoe then take it up to the attic, put a shoe on the attic]
      - [walk behind that lady, cannot]
      - [my sandwich is on the stool could you get it for me, bring me the sandwich]
      - [every brick but the white one goes on the ledge, put all bricks except the white brick on the windowsill]
      - [I am starving, bring me the sandwich]
      - [lift the teapot off the stool and set it down by the window, put the teapot on the windowsill]
