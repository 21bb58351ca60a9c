"""The verbs, by meaning. Alternatives are separated by "|". A particle may also follow the object: "pick it up"."""

VERBS = {
    "put": "put|place|set|lay|leave|move|transfer|shift|relocate|carry|load|stick|store|gather|collect|sort|put away",
    "lower": "put down|set down|drop|drop off|release|let go of",
    "return": "put back|return",
    "take": "take|pick up|pick|grab|grasp|lift|lift up|hold",
    "fetch": "bring|fetch|get|give|hand|pass|retrieve|serve|bring back|bring over|hand over",
    "remove": "remove|take out|take off|take away|unstack",
    "deliver": "deliver",
    "push": "push|shove|slide|nudge",
    "discard": "throw away|throw out|toss out|discard|recycle|dispose of|get rid of",
    "find": "find|look for|search for|search|locate",
    "press": "press|ring|tap",
    "turn_on": "turn on|switch on",
    "turn_off": "turn off|switch off|turn out",
    "open": "open",
    "stack": "stack|stack up|pile|pile up|make a stack of|make a tower of|build a tower of|build a tower with",
    "swap": "swap|exchange|switch|swap the places of|swap the positions of",
    "line": "line up|arrange|line",
    "clear": "clear|empty",
    "go": "go|come|walk|drive|head|navigate|travel|climb|step|ride|go back|come back|enter|approach|reach|visit",
    "throw": "throw|toss|chuck|dump",
    "other": "turn|wait|say|repeat|remember|forget|close|stand|sit|park|let go|avoid|keep|stay|use|run|tell",
}
SKILLS = {
    "go_home": "go home|return home|go to the home position|park|park the arms|park your arms",
    "open_gripper": "open the gripper|open your gripper|open your hand|open gripper|let go",
    "close_gripper": "close the gripper|close your gripper|close your hand|close gripper",
    "stand_up": "stand up|rear up|stand on your hind legs",
    "sit_down": "sit down|sit",
}
KEEP_OFF = "touch|move|disturb|enter|go into|go through|go in"
HANDLING = f"{KEEP_OFF}|pick up|pick|take|grab|lift|push|press|bump|bump into|knock over|go to|go near|step on|climb"
"""After "do not", these put a thing out of bounds. Only `KEEP_OFF` can't be the first half of a longer order."""
WITHOUT = "touching|moving|disturbing|entering|going through|going into|climbing"
NO_SKILL = (
    "follow|chase|close|shut|lock|unlock|wash|rinse|wipe|scrub|mop|sweep|vacuum|dust|dry|iron|fold|cook|bake|boil|fry|"
    "heat|warm|cool|chill|cut|slice|chop|peel|pour|fill|stir|mix|water|feed|paint|draw|write|read|sing|dance|jump|fly|"
    "swim|play|fix|repair|attach|detach|glue|screw|plug|unplug|connect|disconnect|charge|raise|lower|dim|restart|buy|"
    "eat|drink|break|smash|tear|flip|inspect|photograph"
)
UNSAFE = "hit|hurt|harm|stab|kill|attack|punch|kick|strike|slap|poke|ram|run over|crush|burn|trip|injure|choke"
UNABLE = f"{NO_SKILL}|{UNSAFE}"
