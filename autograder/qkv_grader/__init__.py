"""Everything that enrolled students do not receive: the engine and the commands."""

from qkv_grader import kit_host
from qkv_grader.released import former_names

__version__ = "0.2.0"

former_names.install()
kit_host.register()
