"""Our own auditor of graders."""
