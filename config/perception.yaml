# How colour and depth become objects. Metres.

foreground:                 # what is left once the map and the robots are taken out of a picture
  map_margin: 0.0025        # a point this near to the floor or to furniture belongs to it...
  noise_margin: 0.002       # ...and so does one within this much more, times the square of its distance
  level_within: 0.05        # a carrier's camera's height and tilt are corrected where surfaces seem up to this far off
  base_margin: 0.025        # how far off a moving base's position may be: so much is ignored beside walls and furniture
  robot_margin: 0.015
  range: 1.7                # things on furniture are too small to name from farther than this
  floor_range: 2.6

segmentation:
  link: 0.008               # neighbouring pixels this close together, at 1 m, show one surface
  join: 0.012               # surfaces this close together may be one object
  least_pixels: 12          # at half the camera's resolution
  smallest: 0.018           # the least that an object measures, along its longest side
  largest: 0.5
  standing: 0.018           # a part that comes this near to the surface stands on it

naming:
  threads: 1
  prompts: ["a photo of a {}.", "a 3d render of a {}."]
  sharpness: 115.0          # SigLIP's own scale from similarity to log odds
  size_tolerance: 0.2       # how much a kind's size in kinds.yaml is expected to be off, as a ratio's logarithm
  unsized_misfit: 4.0       # a noun with only a length is off by this many squared tolerances to begin with
  worst_misfit: 14.0        # beyond this, a size says no more against a kind
  sure: 0.8                 # a thing that is less likely than this is looked at afresh in each view
  unsure: 0.4               # and one less likely than this is called "object"; a kind with no size must be sure
  convincing: 9.5           # log odds, less half the misfit, from which a name needs no second look
  plausible: 7.5            # and from which a part of a cluster may be an object of its own
  alias_margin: 0.6         # a noun that was asked for names a thing if it is within this of the best known one
  colors: [red, orange, yellow, green, cyan, blue, purple, pink, brown]   # beside black, gray and white
  # Known beside the loose kinds of kinds.yaml, each with its usual length. A noun that a command searches for is
  # added while running.
  vocabulary: {phone: 0.15, sponge: 0.1, spoon: 0.16, fork: 0.18, knife: 0.22, scissors: 0.17, pen: 0.14, key: 0.06,
               toothbrush: 0.18, wallet: 0.11, pair of glasses: 0.14, towel: 0.3, jar: 0.11, cardboard box: 0.2,
               shoe: 0.27, teddy bear: 0.25, computer mouse: 0.11, stapler: 0.15, roll of tape: 0.09, bag: 0.3}

tracking:
  margin: 0.012             # what lies within this of a remembered thing may be that thing
  strayed: 0.15             # a look-alike this near to where a missing thing was is that thing
  second_looks: 8           # how often a thing whose name or size is in doubt is looked at afresh
