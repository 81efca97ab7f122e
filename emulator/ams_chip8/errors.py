"""Everything that can go wrong with a ROM, by name."""


class Chip8Error(ValueError):
    """The base of every error that the emulator and the assembler raise."""


class SettingError(Chip8Error):
    """A profile, key, count or address that no machine has."""


class RomSizeError(Chip8Error):
    """The ROM is empty, or does not fit in memory."""


class AssemblyError(Chip8Error):
    """Source that the assembler cannot read. The message starts with the line number."""


class FaultError(Chip8Error):
    """The program did something that the machine cannot carry on from."""


class BadOpcodeError(FaultError):
    """An instruction that neither CHIP-8 nor SUPER-CHIP has."""


class StackOverflowError(FaultError):
    """A call with the stack full."""


class StackUnderflowError(FaultError):
    """A return with the stack empty."""
