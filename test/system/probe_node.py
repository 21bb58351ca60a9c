"""A node for the launcher's tests: it repeats its `word` parameter on a topic."""

import rclpy
from std_msgs.msg import String


def main():
    rclpy.init()
    node = rclpy.create_node("probe")
    word = node.declare_parameter("word", "").value
    if word == "crash":
        raise RuntimeError("told to crash")
    publisher = node.create_publisher(String, "words", 1)
    node.create_timer(0.05, lambda: publisher.publish(String(data=word)))
    rclpy.spin(node)
