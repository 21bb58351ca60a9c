# The nodes' parameters. Each name here is also a launch argument (`scene:=kitchen`), and sets that parameter on every
# node that has it. `ros2 param describe` says what each one does.
/**/voice:
  ros__parameters:
    # An empty one is as in voice.yaml, which `sayso transcribe` reads too.
    microphone: ""
    speaker: ""
    listen: ""
    wake_word: ""
    language: ""
    whisper_size: ""
    backend: ""
    record_to: ""
    read_back: false

/**/cognitive_planner:
  ros__parameters:
    model: ""
    base_url: ""
    phrasebook: true
    trust_model: false
    scheme: request
    max_replans: 3

/**/action_executor:
  ros__parameters:
    patience: 5.0

/**/world:
  ros__parameters:
    scene: tabletop
    cameras: false

/**/simulator:
  ros__parameters:
    scene: tabletop
    robots: ""
    speed: 1.0
    cameras: false

/**/hardware:
  ros__parameters:
    scene: tabletop
    robots: ""
    use_sim_time: false

/**/perception:
  ros__parameters:
    sources: ""
    reliable: true

/**/tracker:
  ros__parameters:
    scene: tabletop
    use_sim_time: false

/**/recorder:
  ros__parameters:
    scene: tabletop

/**/console:
  ros__parameters:
    console_port: 8766

/**/link:
  ros__parameters:
    link_timeout: 0.2
