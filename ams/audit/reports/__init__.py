"""An audit as text, as data for other programs, as one HTML page, and compared with an earlier one."""
