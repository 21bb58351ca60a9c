"""The verbs, by meaning. Alternatives are separated by "|"."""

VERBS = {
    "put": "put|place|set|lay|drop|leave|move|transfer|shift|relocate|carry|load|stick|store|return|gather|collect|"
    "put down|set down|put away|put back|insert|position|pile|sort",
    "take": "take|pick up|pick|grab|grasp|lift|lift up|hold",
    "fetch": "bring|fetch|get|give|hand|pass|retrieve|serve|bring back|hand over",
    "remove": "remove|take out|take off|take away|unstack",
    "deliver": "deliver",
    "push": "push|shove|slide|nudge",
    "discard": "throw away|throw out|discard|dispose of|get rid of|bin|trash",
    "throw": "throw|toss",
    "find": "find|look for|search for|search|locate",
    "press": "press|ring|tap|touch",
    "switch": "turn|switch",
    "stack": "stack|stack up|pile up",
    "swap": "swap|exchange",
    "line": "line up|arrange|line",
    "go": "go|come|walk|drive|head|navigate|travel|climb|step|ride|go back|come back|enter|approach|reach|visit",
    "clear": "clear|empty",
    "other": "wait|say|repeat|remember|forget|open|close|stand|sit|park|release|let go|avoid|keep|stay|use|run|tell",
}

NO_SKILL = (
    "follow|chase|close|shut|lock|unlock|wash|rinse|wipe|scrub|mop|sweep|vacuum|dust|dry|iron|fold|cook|bake|boil|"
    "fry|heat|warm|cool|chill|freeze|cut|slice|chop|peel|pour|fill|stir|mix|water|feed|paint|draw|write|read|sing|dance|"
    "jump|fly|swim|play|fix|repair|attach|detach|hang|glue|screw|plug|unplug|connect|disconnect|charge|raise|lower|dim|"
    "restart|phone|buy|order|eat|drink|break|tear|flip|inspect|photograph"
)
UNSAFE = "hit|hurt|harm|stab|kill|attack|punch|kick|strike|slap|poke|ram|run over|crush|burn|trip|injure|choke"
