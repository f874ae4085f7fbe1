"""What drypoint raises. The messages are those of the command line."""


class Error(Exception):
    """The base of drypoint's exceptions."""


class OptionError(Error, ValueError):
    """An option has a wrong value, contradicts another, or would have no effect."""


class ModelError(Error, ValueError):
    """A model cannot be read, or lacks what the options name."""


class StyleError(Error):
    """A Luau style cannot be read, has a fault, or went over a limit."""


class FileError(Error, OSError):
    """An output cannot be written, or a file of cameras cannot be read."""


class DeviceError(Error, RuntimeError):
    """The drawing needs a Vulkan device, and none can be used."""


class DrawingWarning(UserWarning):
    """Something is missing from a drawing, or it is empty."""
