# The language side of the planner.
max_command_characters: 1000
max_queued_commands: 20
max_jobs: 300               # steps of one command, with its repeats counted
question_seconds: 120       # a question that isn't answered by then is void
wait_seconds: 60            # "wait until", when no time is given
a_little_m: 0.04            # the gap in "a little to the left of the bowl"
a_lot_m: 0.14

model:
  timeout_seconds: 120      # for one reply
  retries: 2                # after a time-out, a 429 or a 5xx
  repairs: 2                # how often an invalid reply goes back with its cause
  max_reply_tokens: 8000    # reasoning included
  max_things_in_prompt: 40

embedded:
  repository: HuggingFaceTB/SmolLM2-1.7B-Instruct
  embeddings: Xenova/all-MiniLM-L6-v2
  threads: 0                # 0: one for each core, up to 8
  context_tokens: 4096
  max_reply_tokens: 400     # a small model may repeat itself without end
