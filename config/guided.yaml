# The camera-guided loop (scheme: guided).
max_calls: 40               # model calls in one trial
max_steps: 1800             # motion steps in one trial; each lasts motion.guided_step in yam.yaml
picture_pixels: 224         # the longer side of each picture that the model is sent
picture_seconds: 20.0       # how long to wait for a fresh picture from every camera
lessons_offered: 8          # the newest hindsight that a trial is given
max_text_characters: 500    # of a note, a summary, a lesson or an operator's line
cameras:                    # each is read from <robot>/<camera>/image_raw; the words tell the model about it
  top_cam: looks down at about 45 degrees from behind the bases; far is up in its picture, and left is left
  left_cam: is on the left wrist, and looks past the fingertips
  right_cam: is on the right wrist, and looks past the fingertips
