"""For a machine with no tf2_msgs. The bridge takes tf as serialised bytes, which any type can carry."""

from std_msgs.msg import String as TFMessage

__all__ = ["TFMessage"]
