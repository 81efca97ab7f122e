"""The pages that say what a study of predictions found."""
