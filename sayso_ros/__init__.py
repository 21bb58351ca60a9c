"""What every node shares on the ROS side: names, QoS, the event loop and the stop state."""
