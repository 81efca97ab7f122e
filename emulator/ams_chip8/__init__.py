"""A CHIP-8 and SUPER-CHIP emulator."""
