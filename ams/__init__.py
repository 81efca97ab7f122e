"""Measure auditors under the AMS-1 standard. `ams.api` is the interface for programs."""

__version__ = "0.2.0"
