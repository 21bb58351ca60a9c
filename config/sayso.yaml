# The nodes' parameters. Each name here is also a launch argument (`scene:=kitchen`), and sets that parameter on every
# node that has it. `ros2 param describe` says what each one does.
/**/voice:
  ros__parameters:
    microphone: default
    speaker: default

/**/cognitive_planner:
  ros__parameters:
    model: ""
    base_url: ""
    phrasebook: true
    trust_model: false
    scheme: request

/**/action_executor:
  ros__parameters:
    use_sim_time: true

/**/world:
  ros__parameters:
    use_sim_time: true
    scene: tabletop

/**/simulator:
  ros__parameters:
    scene: tabletop
    speed: 1.0
