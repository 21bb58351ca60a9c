# The voice node. The keys above `threads` are also ROS parameters, which take precedence.

microphone: default     # part of a device's name, `default`, `none`, or `topic` (16 kHz mono on voice/audio)
speaker: default        # part of a device's name, `default` or `none`
listen: wake_word       # `wake_word`, `push_to_talk` or `always`. A spoken stop is heard in every mode.
wake_word: Sayso
language: en            # a Whisper language code
whisper_size: base      # tiny, base, small, ...: the model is openai/whisper-<size>
backend: ctranslate2    # or `openai-whisper`, which needs torch and uses a GPU where there is one
record_to: ""           # a folder in which to keep the audio of each command; by default none is stored
threads: 1              # for recognition; more is faster only where cores are idle

gate:
  start_probability: 0.5  # Silero's speech probability that opens a phrase
  hold_probability: 0.35  # and the one that keeps it open
  min_speech_s: 0.09      # anything shorter is a click
  lead_in_s: 0.3          # kept from before a phrase
  draft_pause_s: 0.16     # recognition starts here
  end_pause_s: 0.96       # and the command is over here, since noise can make 0.7 s seem nearly this long
  end_silence_s: 0.8      # or here, if the pause is silent:
  silence_db: 27.0        # this much quieter than the speech
  max_phrase_s: 20.0      # talk with no pause at all is handed on in pieces this long

hearing:
  max_audio_s: 120.0          # the longest file or spoken command
  max_names: 40               # how many of the world's names go into Whisper's prompt
  sure_probability: 0.4       # a command with a less likely word than this is read back
  wake_window_s: 6.0          # after the wake word alone, the command may start this much later
  answer_window_s: 10.0       # after a question was spoken, an answer needs no wake word for this long,
  max_answer_words: 8         # provided that it is this short,
  answer_after_talk_s: 30.0   # comes this long after any talk that wasn't meant for the robot,
  max_answer_semitones: 4.0   # and is this near the last spoken command in pitch
  max_answer_drop_db: 10.0    # and in loudness
  max_lag_s: 10.0             # speech that has waited this long for recognition is dropped
  echo_s: 0.25                # how long Sayso's own voice lingers in the room
  # A sentence made of nothing but these, and of `stop_fillers`, stops every robot.
  stop_phrases: [stop, halt, freeze, abort, cancel, whoa, wait, hold on, hold it, hold still, stand still, don't move,
                 do not move, enough, emergency,
                 holt, hold, alt, a board, woah]  # as Whisper often spells some of them
  stop_fillers: [hey, "no", oh, ok, okay, please, now, right, there, it, that, that's, everything, moving, robot, all,
                 i said, the arm, the arms]

spotter:                # listens for the word "stop" alone, even through noise and other voices
  threshold: 0.75       # lower catches more stops, and makes more false ones; 1 turns it off
  step_s: 0.16          # how often it looks, while anyone is speaking

speech:
  words_per_minute: 175
  max_characters: 600   # a longer answer is cut, aloud only
  max_queued: 8         # when answers come faster than they can be spoken, the oldest are skipped
  max_hold_s: 3.0       # how long to wait for someone to finish speaking
