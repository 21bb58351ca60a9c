# A goal's right to run. A driver moves only while the executor's Lease lists the token.
string token
# The stop count under which the plan was made. Drivers refuse older ones.
uint64 stop_count
