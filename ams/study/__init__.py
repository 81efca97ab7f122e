"""The steps of a study: key, blind packet, run, replay, repairs, kit."""
