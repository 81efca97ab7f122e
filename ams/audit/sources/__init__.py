"""From a task folder, a dataset with its reward function, or a framework's name to rows and a grader to call."""
