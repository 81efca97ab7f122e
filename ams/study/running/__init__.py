"""Getting an auditor's findings: by running it, or by handing it a packet."""
