"""Run records: MCAP files of ROS 2 messages, one for each run."""
