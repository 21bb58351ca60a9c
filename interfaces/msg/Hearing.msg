# Words that the planner must not simply obey. Sure, complete commands go to voice_command/text instead.

# The words so far, at a short pause. The speaker may go on: think, but never act.
uint8 DRAFT=0
# A complete command that may have been misheard: read it back before anything moves.
uint8 UNSURE=1
# Heard without the wake word while a question was open: an answer to that question, or else nothing.
uint8 ANSWER=2

string text
uint8 kind
# What else may have been said, the likeliest first. Those of a draft also serve the command that repeats its text.
string[] alternatives
