"""Everything that enrolled students do not receive: the engine and the commands."""

from qkv_grader import kit_host
from qkv_grader.released import former_names
from qkv_grader.version import VERSION

__version__ = VERSION

former_names.install()
kit_host.register()
