# Everyday English for grounding nouns, written by a model. A scene's own names, kinds and aliases always come first.

# Words for the same thing. The first stands for the rest.
synonyms:
  - [cube, block]
  - [sofa, couch, settee]
  - [fridge, refrigerator]
  - [television, tv, telly]
  - [trash can, garbage can, waste bin, wastebasket, dustbin, rubbish bin, trash bin, garbage bin, trash, garbage, rubbish]
  - [bathtub, bath, tub]
  - [sink, washbasin, basin]
  - [cabinet, cupboard]
  - [wardrobe, closet]
  - [counter, countertop, worktop]
  - [stove, cooker, hob, stovetop]
  - [nightstand, bedside table, night table]
  - [side table, end table]
  - [dining table, dinner table]
  - [dresser, chest of drawers]
  - [bookshelf, bookcase]
  - [ottoman, footstool, footrest]
  - [cart, trolley]
  - [washing machine, washer]
  - [laundry hamper, laundry basket]
  - [living room, lounge, sitting room]
  - [bathroom, restroom, washroom]
  - [hallway, hall, corridor]
  - [garden, yard]
  - [phone, telephone, cell phone, mobile phone, smartphone, mobile]
  - [remote control, remote, remote controller]
  - [flashlight, torch]
  - [watch, wristwatch]
  - [spectacles, eyeglasses]
  - [trousers, pants]
  - [cloth, rag]
  - [statue, figurine, sculpture, statuette]
  - [key chain, key ring, key]
  - [pan, frying pan, skillet]
  - [cd, disc, disk, compact disc]
  - [soda, soft drink, fizzy drink]
  - [chips, crisps]
  - [cookie, biscuit]
  - [package, parcel]
  - [light, lamp]
  - [button, switch]
  - [doorbell, bell]
  - [elevator, lift]
  - [stair, step, staircase]
  - [floor, ground, level, storey]
  - [middle, center, centre]
  - [gray, grey]
  - [purple, violet]
  - [person, human]

# A category and its members, which may be categories themselves.
categories:
  fruit: [apple, orange, banana, pear, peach, plum, lemon, lime, grape, grapefruit, mango, kiwi, melon, strawberry, cherry, pineapple]
  vegetable: [tomato, potato, carrot, onion, lettuce, cucumber, broccoli, cabbage, garlic]
  snack: [fruit, chips, cookie, cracker, nut, pretzel, popcorn, candy, chocolate, granola bar, cereal bar, protein bar]
  food: [snack, vegetable, bread, sandwich, cheese, egg, cake, pizza, pasta, rice, cereal, yogurt, meat, butter]
  soda: [cola, coke, tonic, ginger ale]
  drink: [soda, lemonade, water, juice, milk, tea, coffee, beer, wine]
  beverage: [drink]
  refreshment: [drink]
  treat: [snack]
  meal: [food]
  cutlery: [fork, knife, spoon]
  silverware: [cutlery]
  utensil: [cutlery, spatula, ladle, whisk, tongs]
  dish: [plate, bowl, saucer]
  cup: [mug, teacup]
  chair: [armchair]
  seat: [chair, sofa, stool, bench]
  table: [nightstand]
  shelf: [bookshelf]
  bin: [trash can]
  book: [paperback, hardback, novel, textbook]
  computer: [laptop]
  tool: [hammer, screwdriver, wrench, pliers, scissors, drill]
  toy: [doll, teddy bear, rubber duck, ball]
  clothes: [shirt, trousers, sock, jacket, coat, sweater, hat, scarf, glove, shoe]
  stationery: [pen, pencil, eraser, marker, stapler, ruler, notebook]

# Things that people call by each other's names. Such a match is read back.
akin:
  - [table, desk, counter, nightstand, stand]
  - [cabinet, dresser, wardrobe, drawer, sideboard]
  - [shelf, rack, stand]
  - [holder, hanger, rack, hook, dispenser]
  - [chair, stool, sofa, ottoman]
  - [stove, oven, burner]
  - [cup, mug, glass]
  - [pan, pot, saucepan]
  - [pillow, cushion]
  - [towel, cloth, napkin]
  - [newspaper, magazine, paper]
  - [container, bottle, jar, box, dispenser]
  - [box, crate, carton, package]
  - [basket, hamper, bin]
  - [ball, sphere]
  - [coat, jacket, raincoat]
  - [sweater, jumper, pullover, hoodie, cardigan]
  - [shoe, boot, slipper, sneaker]
  - [hat, cap]
  - [bag, handbag, backpack, purse, briefcase, suitcase]
  - [wallet, purse]
  - [blanket, duvet, quilt, sheet]
  - [picture, photo, painting, poster, frame]
  - [letter, envelope, mail]
  - [pen, pencil, marker]
  - [book, notebook, diary]
  - [laptop, notebook, tablet, pc]
  - [television, screen, monitor]
  - [radio, stereo, speaker]
  - [kettle, teapot]
  - [jug, pitcher, carafe]
  - [plate, tray, platter]
  - [plant, flower, vase]
  - [medicine, pill]
  - [jam, marmalade, jelly]
  - [bathtub, shower]
  - [fridge, freezer]
  - [office, study, studio]
  - [bathroom, toilet, lavatory]
  - [hallway, entrance, lobby, foyer]
  - [garden, patio, terrace, balcony]
  - [basement, cellar]

# Other everyday things: when one of these is asked for and isn't there, nothing else is taken for it.
nouns: [cylinder, tray, vase, candle, clock, wallet, umbrella, sponge, soap, toothbrush, comb, kettle, plant, bag, bed,
        door, window, mirror, toilet, microwave, dishwasher, kitchen, bedroom, office, garage, camera, radio, can]

# Words that tell of a need, and the things that meet it. The first need that a sentence has a word for counts.
needs:
  - {words: [spill, spilled, spilt, wipe, mop, mess, messy, clean, cleaning, stain, crumbs, puddle], met_by: [sponge, cloth, towel, napkin, tissue]}
  - {words: [thirsty, thirst, parched, drink, sip, dehydrated, throat], met_by: [drink]}
  - {words: [hungry, hunger, starving, peckish, famished, eat, nibble], met_by: [food]}
  - {words: [write, sign], met_by: [pen, pencil, marker]}
  - {words: [cut], met_by: [scissors, knife]}

# What a thing comes in: a "bar of soap" and a "soap bar" are both soap.
portions: [bottle, can, box, bag, bar, roll, jar, carton, pack, packet, tube, tin, glass, cup, mug, bowl, piece, slice,
           loaf, set, pair, bunch]

# Nouns that mean all of a kind, though they aren't plural.
collective: [fruit, food, cutlery, silverware, stationery, stuff]

# Parts that stand for the whole, as in "the top of the desk".
parts: [top, surface, inside, middle, edge, side, corner, end, back, front, seat, lid, base, bottom, head, foot]

# Parts of a person. To put a thing on one is to put it on the person.
body: [head, face, neck, shoulder, lap, knee, leg, legs, foot, feet, toe, toes, finger, fingers, eye, eyes, mouth]

# Qualities that the world model doesn't record.
qualities: [plastic, metal, wooden, wood, glass, paper, cardboard, steel, ceramic, leather, round, square, empty, full,
            clean, dirty, new, old, cold, hot, dark, light, open, heavy]
