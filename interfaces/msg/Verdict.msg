# How a primitive ended.
# Why it failed. Empty on success.
string cause
# Whether the same step may work a second time.
bool retry
# What the driver has to add on success, such as a target that it clamped.
string detail
# ROS time at which it ended, in seconds.
float64 stamp
