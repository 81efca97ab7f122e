"""Our auditor of graders. `run.audit` is the way in; this file stays empty because the worker imports it."""
