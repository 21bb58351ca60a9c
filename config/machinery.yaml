# How buttons, doors and lifts behave in the simulator. Metres and seconds.

release_time: 0.7         # a button must be let go for this long before it can be pressed again
door_time: 1.5            # for a door to slide open or shut
ringing_time: 15.0        # a bell that nobody answers stays lit this long
lift_speed: 0.6           # at most
lift_acceleration: 0.4    # at most
lift_pause: 6.0           # from the press of a button until the car sets off
