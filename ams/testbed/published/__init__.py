"""The key of published scorers: real holes and controls, in the dataset form."""
